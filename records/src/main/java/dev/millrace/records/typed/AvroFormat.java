package dev.millrace.records.typed;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Compression;
import dev.millrace.api.load.Formatter;
import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.Bytes;
import dev.millrace.api.page.Cells;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.PageWriter;
import dev.millrace.api.page.Schema;
import dev.millrace.storage.codec.Codec;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.EncoderFactory;

/** Writes Avro container files. Every field is a union of null and its type. */
public final class AvroFormat implements Formatter.Format {
    /** The property with which BigQuery, among others, marks a string that holds JSON. */
    static final String SQL_TYPE = "sqlType";

    private static final Setting<String> CODEC = CodecSetting.of(Codec.Family.AVRO, "null");

    public static final ComponentType<Formatter> TYPE = new ComponentType<>(
            Formatter.class,
            List.of("avro"),
            "Writes [Avro](../../parquet.md#types) container files.",
            List.of(CODEC, TimeUnits.SETTING),
            options -> schema -> new AvroFormat(options, schema));

    private final Schema schema;
    private final TimeUnits unit;
    private final CodecFactory codec;
    private final org.apache.avro.Schema record;

    private AvroFormat(Settings options, Schema schema) {
        TypedValues.requireDistinctNames(options, schema);
        this.schema = schema;
        unit = options.get(TimeUnits.SETTING);
        codec = CodecFactory.fromString(options.get(CODEC));
        var fields = SchemaBuilder.record("Record").fields();
        for (Field field : schema.fields()) {
            if (!field.name().matches("[A-Za-z_]\\w*")) {
                throw options.invalid(
                        Settings.TYPE,
                        "Avro cannot name a column " + BadValue.quote(field.name())
                                + "; rename it to ASCII letters, digits and _");
            }
            fields = fields.name(field.name()).type().optional().type(typeOf(field.type()));
        }
        record = fields.endRecord();
    }

    private org.apache.avro.Schema typeOf(ColumnType type) {
        var types = SchemaBuilder.builder();
        return switch (type) {
            case BOOLEAN -> types.booleanType();
            case LONG -> types.longType();
            case DOUBLE -> types.doubleType();
            case STRING -> types.stringType();
            case JSON -> types.stringBuilder().prop(SQL_TYPE, "JSON").endString();
            case TIMESTAMP ->
                types.longBuilder().prop("logicalType", "timestamp-" + unit).endLong();
        };
    }

    @Override
    public void rejectInvalid(Page page) {
        unit.rejectInvalid(schema, page);
    }

    @Override
    public PageWriter open(OutputStream out, Compression encoders) throws IOException {
        DataFileWriter<Object> file = new DataFileWriter<>(new GenericDatumWriter<>(record))
                .setCodec(codec)
                .create(record, encoders.encode(out));
        file.setFlushOnEveryBlock(false);
        return new PageWriter() {
            @Override
            public Step encode(Page page) throws IOException {
                rejectInvalid(page);
                Bytes encoded = new Bytes(0);
                BinaryEncoder encoder = EncoderFactory.get().directBinaryEncoder(encoded, null);
                int[] starts = new int[page.size() + 1];
                for (int row = 0; row < page.size(); row++) {
                    write(page, row, encoder);
                    starts[row + 1] = encoded.size();
                }
                return () -> {
                    ByteBuffer view = ByteBuffer.wrap(encoded.data());
                    for (int row = 0; row < page.size(); row++) {
                        file.appendEncoded(view.limit(starts[row + 1]).position(starts[row]));
                    }
                };
            }

            @Override
            public void finish() throws IOException {
                file.close();
            }
        };
    }

    private void write(Page page, int row, BinaryEncoder out) throws IOException {
        for (int column = 0; column < schema.size(); column++) {
            Cells cells = page.column(column);
            out.writeIndex(cells.isNull(row) ? 0 : 1);
            if (!cells.isNull(row)) {
                switch (cells.type()) {
                    case BOOLEAN -> out.writeBoolean(cells.getBoolean(row));
                    case LONG -> out.writeLong(cells.getLong(row));
                    case DOUBLE -> out.writeDouble(cells.getDouble(row));
                    case TIMESTAMP -> out.writeLong(unit.count(schema.field(column), cells, row));
                    case STRING, JSON -> out.writeBytes(cells.data(), cells.start(row), cells.length(row));
                }
            }
        }
    }
}
