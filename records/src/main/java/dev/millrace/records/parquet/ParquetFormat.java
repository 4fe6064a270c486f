package dev.millrace.records.parquet;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Compression;
import dev.millrace.api.load.Formatter;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.PageWriter;
import dev.millrace.api.page.Schema;
import dev.millrace.records.typed.FormatOptions;
import dev.millrace.records.typed.StoredColumn;
import dev.millrace.records.typed.TimeUnits;
import dev.millrace.storage.codec.Codec;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;

/** The parquet formatter. */
public final class ParquetFormat implements Formatter.Format {
    private static final Setting<Optional<Codec>> CODEC = FormatOptions.codec(Codec.Family.PARQUET);
    private static final Setting<Boolean> INT96 = Setting.flag(
            "int96_timestamps",
            false,
            "Whether timestamps are written as INT96, which Hive 3 and older engines need. They then have no statistics.");

    public static final ComponentType<Formatter> TYPE = new ComponentType<>(
            Formatter.class,
            List.of("parquet"),
            "Writes [Parquet](../../types.md#parquet-and-avro).",
            List.of(CODEC, FormatOptions.TIMESTAMP_UNIT, INT96),
            options -> Formatter.ofTables(schema -> new ParquetFormat(options, schema)));

    private final List<StoredColumn> columns;
    private final WriteSchema schema;
    private final Optional<Codec> codec;

    private ParquetFormat(Settings options, Schema rows) {
        columns = StoredColumn.of(
                options,
                rows.fields(),
                new StoredColumn.TimeRules(
                        options.find(FormatOptions.TIMESTAMP_UNIT), options.get(INT96), TimeUnits.NANOS));
        schema = new WriteSchema(columns);
        codec = options.get(CODEC);
    }

    @Override
    public void rejectInvalid(Page page) {
        StoredColumn.rejectInvalid(columns, page);
    }

    @Override
    public PageWriter open(OutputStream out, Compression encoders) throws IOException {
        return new ParquetWriter(columns, schema, codec, encoders.encode(out));
    }
}
