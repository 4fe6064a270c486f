package dev.millrace.records.avro;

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
import java.util.concurrent.atomic.AtomicInteger;

/** The avro formatter. */
public final class AvroFormat implements Formatter.Format {
    private static final Setting<Optional<Codec>> CODEC = FormatOptions.codec(Codec.Family.AVRO);

    public static final ComponentType<Formatter> TYPE = new ComponentType<>(
            Formatter.class,
            List.of("avro"),
            "Writes [Avro](../../types.md#parquet-and-avro) container files.",
            List.of(CODEC, FormatOptions.TIMESTAMP_UNIT),
            options -> Formatter.ofTables(schema -> new AvroFormat(options, schema)));

    private final List<StoredColumn> columns;
    private final Optional<Codec> codec;
    private final String recordSchema;

    private AvroFormat(Settings options, Schema schema) {
        columns = StoredColumn.of(
                options,
                schema.fields(),
                new StoredColumn.TimeRules(options.find(FormatOptions.TIMESTAMP_UNIT), false, TimeUnits.MICROS));
        codec = options.get(CODEC);
        recordSchema = options.validate(Settings.TYPE, () -> AvroTypes.record(columns, new AtomicInteger()))
                .toString();
    }

    @Override
    public void rejectInvalid(Page page) {
        StoredColumn.rejectInvalid(columns, page);
    }

    @Override
    public PageWriter open(OutputStream out, Compression encoders) throws IOException {
        return new AvroWriter(columns, recordSchema, codec, encoders.encode(out));
    }
}
