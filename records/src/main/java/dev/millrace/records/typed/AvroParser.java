package dev.millrace.records.typed;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Parser;
import dev.millrace.api.page.BadDataException;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.PageConsumer;
import dev.millrace.records.text.TextColumn;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.file.SeekableInput;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericFixed;
import org.apache.avro.generic.GenericRecord;
import org.jspecify.annotations.Nullable;

/** Reads Avro container files of records. */
public final class AvroParser implements Parser {
    public static final ComponentType<Parser> TYPE = new ComponentType<>(
            Parser.class,
            List.of("avro"),
            "Reads [Avro](../../parquet.md#types) container files.",
            TypedValues.SETTINGS,
            AvroParser::new);

    private final List<TextColumn> columns;

    private AvroParser(Settings options) {
        columns = TextColumn.list(options, TextColumn.COLUMNS);
    }

    /** Returns the columns that would hold every field of a file. */
    public static dev.millrace.api.page.Schema schemaOf(InputStream in, String name) throws IOException {
        try (var file = open(new ForwardInput(in), name)) {
            return new dev.millrace.api.page.Schema(file.getSchema().getFields().stream()
                    .map(field -> new Field(field.name(), columnType(field.schema())))
                    .toList());
        }
    }

    private static DataFileReader<GenericRecord> open(ForwardInput input, String name) throws IOException {
        DataFileReader<GenericRecord> file;
        try {
            file = new DataFileReader<>(input, new GenericDatumReader<>());
        } catch (IOException | RuntimeException e) {
            input.rethrowFailure();
            throw new BadDataException(name + " is not a whole Avro file");
        }
        if (file.getSchema().getType() != Schema.Type.RECORD) {
            file.close();
            throw new BadDataException(name + " does not hold records");
        }
        return file;
    }

    private static ColumnType columnType(Schema type) {
        String logical = logicalName(type);
        if (logical.contains("timestamp") || logical.equals("date")) {
            return ColumnType.TIMESTAMP;
        }
        return switch (type.getType()) {
            case UNION -> {
                List<Schema> branches = type.getTypes().stream()
                        .filter(branch -> branch.getType() != Schema.Type.NULL)
                        .toList();
                yield branches.size() == 1 ? columnType(branches.get(0)) : ColumnType.STRING;
            }
            case RECORD, ARRAY, MAP -> ColumnType.JSON;
            case BOOLEAN -> ColumnType.BOOLEAN;
            case INT, LONG -> logical.startsWith("time") ? ColumnType.STRING : ColumnType.LONG;
            case FLOAT, DOUBLE -> ColumnType.DOUBLE;
            default -> "JSON".equals(type.getProp(AvroFormat.SQL_TYPE)) ? ColumnType.JSON : ColumnType.STRING;
        };
    }

    private static String logicalName(Schema type) {
        LogicalType logical = type.getLogicalType();
        return logical == null ? "" : logical.getName();
    }

    @Override
    public dev.millrace.api.page.Schema schema() {
        return TextColumn.schema(columns);
    }

    @Override
    public void read(InputStream in, String name, PageConsumer consumer) throws IOException {
        ForwardInput input = new ForwardInput(in);
        try (var file = open(input, name)) {
            Schema type = file.getSchema();
            TypedValues values = new TypedValues(
                    columns,
                    name,
                    type.getFields().stream().map(Schema.Field::name).toList(),
                    consumer);
            List<Schema.Field> fields =
                    schema().names().stream().map(type::getField).toList();
            for (GenericRecord record : file) {
                values.add(column -> value(
                        fields.get(column).schema(),
                        record.get(fields.get(column).pos())));
            }
            input.rethrowFailure();
            // The library takes a file that ends inside a block for a shorter one. Only the count of bytes tells.
            if (file.previousSync() != input.count()) {
                throw new BadDataException(name + " ends too soon; it may have been cut");
            }
            values.flush();
        } catch (RuntimeException e) {
            input.rethrowFailure();
            throw new BadDataException(name + " cannot be read as Avro", e);
        }
    }

    private static @Nullable Object value(Schema type, @Nullable Object datum) {
        if (datum == null) {
            return null;
        }
        return switch (type.getType()) {
            case UNION -> value(type.getTypes().get(GenericData.get().resolveUnion(type, datum)), datum);
            case RECORD -> {
                Map<String, @Nullable Object> members = new LinkedHashMap<>();
                type.getFields()
                        .forEach(field -> members.put(
                                field.name(), value(field.schema(), ((GenericRecord) datum).get(field.pos()))));
                yield members;
            }
            case MAP -> {
                Map<String, @Nullable Object> members = new TreeMap<>();
                ((Map<?, ?>) datum)
                        .forEach((key, item) -> members.put(key.toString(), value(type.getValueType(), item)));
                yield members;
            }
            case ARRAY ->
                ((List<?>) datum)
                        .stream()
                                .map(item -> value(type.getElementType(), item))
                                .toList();
            case INT, LONG -> integer(logicalName(type), ((Number) datum).longValue());
            case FLOAT -> TypedValues.widen((Float) datum);
            case BOOLEAN, DOUBLE -> datum;
            case FIXED -> bytes(type, ((GenericFixed) datum).bytes());
            case BYTES -> {
                byte[] bytes = new byte[((ByteBuffer) datum).remaining()];
                ((ByteBuffer) datum).duplicate().get(bytes);
                yield bytes(type, bytes);
            }
            default -> datum.toString();
        };
    }

    private static Object integer(String logical, long value) {
        if (!logical.contains("time")) {
            return logical.equals("date") ? LocalDate.ofEpochDay(value) : (Object) value;
        }
        Instant time = (logical.endsWith("millis")
                        ? TimeUnits.MILLIS
                        : logical.endsWith("micros") ? TimeUnits.MICROS : TimeUnits.NANOS)
                .instant(value);
        if (logical.startsWith("timestamp")) {
            return time;
        }
        return logical.startsWith("local")
                ? TypedValues.local(time)
                : TypedValues.local(time).toLocalTime();
    }

    private static Object bytes(Schema type, byte[] bytes) {
        return type.getLogicalType() instanceof LogicalTypes.Decimal decimal
                ? new BigDecimal(new BigInteger(bytes), decimal.getScale())
                : TypedValues.text(bytes);
    }

    /** Only the library's seeking reader tells where the last whole block ended. It reads forward unless told to seek. */
    private static final class ForwardInput extends WatchedStream implements SeekableInput {
        ForwardInput(InputStream in) {
            super(in);
        }

        @Override
        public long tell() {
            return count();
        }

        @Override
        public long length() {
            return Long.MAX_VALUE;
        }

        @Override
        public void seek(long position) {
            throw new UnsupportedOperationException("an Avro input is read forward");
        }
    }
}
