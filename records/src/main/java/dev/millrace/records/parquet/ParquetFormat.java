package dev.millrace.records.parquet;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Compression;
import dev.millrace.api.load.Formatter;
import dev.millrace.api.page.Field;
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
            options -> Formatter.ofTables(schema -> of(options, schema)));

    private final List<StoredColumn> columns;
    private final WriteSchema schema;
    private final Optional<Codec> codec;

    private ParquetFormat(List<StoredColumn> columns, List<Integer> fieldIds, Optional<Codec> codec) {
        this.columns = columns;
        this.codec = codec;
        schema = new WriteSchema(columns, fieldIds);
    }

    private static ParquetFormat of(Settings options, Schema rows) {
        StoredColumn.TimeRules times = new StoredColumn.TimeRules(
                options.find(FormatOptions.TIMESTAMP_UNIT), options.get(INT96), TimeUnits.NANOS);
        return new ParquetFormat(StoredColumn.of(options, rows.fields(), times), List.of(), options.get(CODEC));
    }

    /**
     * Returns the format of a table's data files, with times in microseconds. A writer passes the whole footer, with its length and
     * the magic bytes, to its stream in one call.
     *
     * @param fieldIds those of each column followed by those of the values inside it
     */
    public static ParquetFormat withFieldIds(List<Field> fields, List<Integer> fieldIds, Optional<Codec> codec) {
        StoredColumn.TimeRules times =
                new StoredColumn.TimeRules(Optional.of(TimeUnits.MICROS), false, TimeUnits.MICROS);
        return new ParquetFormat(
                fields.stream().map(field -> StoredColumn.of(field, times)).toList(), fieldIds, codec);
    }

    public List<StoredColumn> columns() {
        return columns;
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
