package dev.millrace.records;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Plugin;
import dev.millrace.api.load.Compression;
import dev.millrace.api.load.Filter;
import dev.millrace.api.load.Formatter;
import dev.millrace.api.load.Parser;
import dev.millrace.records.avro.AvroFormat;
import dev.millrace.records.avro.AvroParser;
import dev.millrace.records.csv.CsvFormatter;
import dev.millrace.records.csv.CsvParser;
import dev.millrace.records.files.Archive;
import dev.millrace.records.filter.ColumnFilter;
import dev.millrace.records.filter.ExpandJsonFilter;
import dev.millrace.records.filter.HashFilter;
import dev.millrace.records.filter.MaskFilter;
import dev.millrace.records.filter.RemoveColumnsFilter;
import dev.millrace.records.filter.RenameFilter;
import dev.millrace.records.filter.RowFilter;
import dev.millrace.records.filter.TypecastFilter;
import dev.millrace.records.json.JsonFormatters;
import dev.millrace.records.json.JsonRecords;
import dev.millrace.records.parquet.ParquetFormat;
import dev.millrace.records.parquet.ParquetParser;
import dev.millrace.records.regex.RegexParser;
import dev.millrace.records.xlsx.XlsxParser;
import java.util.List;

/** The built-in parsers, filters, formatters and codecs. */
public final class RecordsPlugin implements Plugin {
    @Override
    public boolean offers(Class<?> kind) {
        return kind == Parser.class || kind == Filter.class || kind == Formatter.class || kind == Compression.class;
    }

    @Override
    public List<ComponentType<?>> types() {
        return List.of(
                CsvParser.TYPE,
                JsonRecords.JSON,
                JsonRecords.JSON_LINES,
                RegexParser.TYPE,
                ParquetParser.TYPE,
                AvroParser.TYPE,
                XlsxParser.TYPE,
                CsvFormatter.TYPE,
                JsonFormatters.JSON_LINES,
                JsonFormatters.FAST,
                ParquetFormat.TYPE,
                AvroFormat.TYPE,
                RenameFilter.TYPE,
                RemoveColumnsFilter.TYPE,
                ColumnFilter.TYPE,
                RowFilter.TYPE,
                TypecastFilter.TYPE,
                ExpandJsonFilter.TYPE,
                HashFilter.TYPE,
                MaskFilter.TYPE,
                Compressions.GZIP,
                Compressions.BZIP2,
                Compressions.ZSTD,
                Archive.ZIP,
                Archive.TAR);
    }
}
