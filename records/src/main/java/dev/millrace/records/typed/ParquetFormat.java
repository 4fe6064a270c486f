package dev.millrace.records.typed;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Compression;
import dev.millrace.api.load.Formatter;
import dev.millrace.api.page.Cells;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.PageWriter;
import dev.millrace.api.page.Schema;
import dev.millrace.storage.codec.Codec;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.conf.ParquetConfiguration;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.RecordConsumer;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Types;
import org.jspecify.annotations.Nullable;

/** Writes Parquet. Every column is optional. */
public final class ParquetFormat implements Formatter.Format {
    private static final Setting<String> CODEC = CodecSetting.of(Codec.Family.PARQUET, "UNCOMPRESSED");

    public static final ComponentType<Formatter> TYPE = new ComponentType<>(
            Formatter.class,
            List.of("parquet"),
            "Writes [Parquet](../../parquet.md#types).",
            List.of(CODEC, TimeUnits.SETTING),
            options -> schema -> new ParquetFormat(options, schema));

    /** A row group is held in the heap, and each core may be writing one. */
    private static final long ROW_GROUP = Math.min(
            128 << 20,
            Runtime.getRuntime().maxMemory() / 8 / Runtime.getRuntime().availableProcessors());

    /** By default the library checks its size every 100 to 10,000 rows, and that many large values can exhaust the heap. */
    private static final int ROWS_PER_SIZE_CHECK = 16;

    private static final int LARGE_VALUE = 64 << 10;

    private final Schema schema;
    private final TimeUnits unit;
    private final CompressionCodecName codec;
    private final MessageType message;

    private ParquetFormat(Settings options, Schema schema) {
        TypedValues.requireDistinctNames(options, schema);
        this.schema = schema;
        unit = options.get(TimeUnits.SETTING);
        codec = CompressionCodecName.valueOf(options.get(CODEC));
        message = new MessageType(
                "record", schema.fields().stream().map(this::typeOf).toList());
    }

    private Type typeOf(Field field) {
        var type = switch (field.type()) {
            case BOOLEAN -> Types.optional(PrimitiveTypeName.BOOLEAN);
            case LONG -> Types.optional(PrimitiveTypeName.INT64);
            case DOUBLE -> Types.optional(PrimitiveTypeName.DOUBLE);
            case STRING -> Types.optional(PrimitiveTypeName.BINARY).as(LogicalTypeAnnotation.stringType());
            case JSON -> Types.optional(PrimitiveTypeName.BINARY).as(LogicalTypeAnnotation.jsonType());
            case TIMESTAMP ->
                Types.optional(PrimitiveTypeName.INT64)
                        .as(LogicalTypeAnnotation.timestampType(
                                true, LogicalTypeAnnotation.TimeUnit.valueOf(unit.name())));
        };
        return type.named(field.name());
    }

    @Override
    public void rejectInvalid(Page page) {
        unit.rejectInvalid(schema, page);
    }

    @Override
    public PageWriter open(OutputStream out, Compression encoders) throws IOException {
        Rows rows = new Rows();
        ParquetWriter<Page> writer = new Builder(new Destination(encoders.encode(out)), rows)
                .withConf(new PlainParquetConfiguration())
                .withCompressionCodec(codec)
                .withRowGroupSize(ROW_GROUP)
                .withMinRowCountForPageSizeCheck(1)
                .withMaxRowCountForPageSizeCheck(ROWS_PER_SIZE_CHECK)
                .build();
        return new PageWriter() {
            @Override
            public Step encode(Page page) {
                rejectInvalid(page);
                return () -> {
                    for (rows.row = 0; rows.row < page.size(); rows.row++) {
                        writer.write(page);
                    }
                };
            }

            @Override
            public void finish() throws IOException {
                writer.close();
            }
        };
    }

    /** Passes the current row of a page to the library. */
    private final class Rows extends WriteSupport<Page> {
        private final String[] names = schema.names().toArray(String[]::new);
        private @Nullable RecordConsumer consumer;
        private int row;

        @Override
        public WriteContext init(ParquetConfiguration configuration) {
            return new WriteContext(message, Map.of());
        }

        @Override
        @SuppressWarnings("deprecation") // It is still abstract.
        public WriteContext init(Configuration configuration) {
            return new WriteContext(message, Map.of());
        }

        @Override
        public void prepareForWrite(RecordConsumer next) {
            consumer = next;
        }

        @Override
        public void write(Page page) {
            RecordConsumer out = requireNonNull(consumer);
            out.startMessage();
            for (int column = 0; column < names.length; column++) {
                Cells cells = page.column(column);
                if (!cells.isNull(row)) {
                    out.startField(names[column], column);
                    switch (cells.type()) {
                        case BOOLEAN -> out.addBoolean(cells.getBoolean(row));
                        case LONG -> out.addLong(cells.getLong(row));
                        case DOUBLE -> out.addDouble(cells.getDouble(row));
                        case TIMESTAMP -> out.addLong(unit.count(schema.field(column), cells, row));
                        case STRING, JSON -> out.addBinary(binary(cells, row));
                    }
                    out.endField(names[column], column);
                }
            }
            out.endMessage();
        }
    }

    /**
     * The dictionary and the statistics each copy a value that is marked as reused. That is right for a small one, which
     * would otherwise keep its whole page in the heap, and too costly for a large one.
     */
    private static Binary binary(Cells cells, int row) {
        return cells.length(row) < LARGE_VALUE
                ? Binary.fromReusedByteArray(cells.data(), cells.start(row), cells.length(row))
                : Binary.fromConstantByteArray(cells.data(), cells.start(row), cells.length(row));
    }

    private static final class Builder extends ParquetWriter.Builder<Page, Builder> {
        private final Rows rows;

        Builder(OutputFile file, Rows rows) {
            super(file);
            this.rows = rows;
        }

        @Override
        protected Builder self() {
            return this;
        }

        @Override
        protected WriteSupport<Page> getWriteSupport(ParquetConfiguration configuration) {
            return rows;
        }

        @Override
        @SuppressWarnings("deprecation") // It is still abstract.
        protected WriteSupport<Page> getWriteSupport(Configuration configuration) {
            return rows;
        }
    }

    /** Adapts a stream to the file that the library expects. */
    private static final class Destination extends PositionOutputStream implements OutputFile {
        private final OutputStream out;
        private long position;

        Destination(OutputStream out) {
            this.out = out;
        }

        @Override
        public PositionOutputStream create(long blockSize) {
            return this;
        }

        @Override
        public PositionOutputStream createOrOverwrite(long blockSize) {
            return this;
        }

        @Override
        public boolean supportsBlockSize() {
            return false;
        }

        @Override
        public long defaultBlockSize() {
            return 0;
        }

        @Override
        public long getPos() {
            return position;
        }

        @Override
        public void write(int value) throws IOException {
            out.write(value);
            position++;
        }

        @Override
        public void write(byte[] bytes, int from, int length) throws IOException {
            out.write(bytes, from, length);
            position += length;
        }

        @Override
        public void close() throws IOException {
            out.close();
        }
    }
}
