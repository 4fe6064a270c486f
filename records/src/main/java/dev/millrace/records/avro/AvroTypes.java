package dev.millrace.records.avro;

import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.LogicalType;
import dev.millrace.records.typed.Scalar;
import dev.millrace.records.typed.Scalar.Kind;
import dev.millrace.records.typed.StoredColumn;
import dev.millrace.records.typed.TimeUnits;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;

/** Converts between columns and Avro's schemas. */
final class AvroTypes {
    /** The property with which BigQuery, among others, marks a string that holds JSON. */
    private static final String SQL_TYPE = "sqlType";

    private static final String LOGICAL_TYPE = "logicalType";

    private AvroTypes() {}

    /**
     * Returns the record of some columns. Every value is a union of null and its type, except for the key of a map.
     *
     * @param records counts the records that have been named, since no two may share a name
     * @throws IllegalArgumentException if Avro cannot name a column
     */
    static Schema record(List<StoredColumn> columns, AtomicInteger records) {
        int number = records.getAndIncrement();
        var fields =
                SchemaBuilder.record(number == 0 ? "Record" : "Record" + number).fields();
        for (StoredColumn column : columns) {
            String name = column.field().name();
            if (!name.matches("[A-Za-z_]\\w*")) {
                throw new IllegalArgumentException("Avro cannot name a column " + BadValue.quote(name)
                        + "; rename it to ASCII letters, digits and _");
            }
            fields = fields.name(name).type().optional().type(typeOf(column, records));
        }
        return fields.endRecord();
    }

    private static Schema typeOf(StoredColumn column, AtomicInteger records) {
        if (column.scalar() != null) {
            return typeOf(column.scalar());
        }
        if (column.field().logicalType() instanceof LogicalType.Struct) {
            return record(column.children(), records);
        }
        Schema item = Schema.createUnion(
                Schema.create(Schema.Type.NULL),
                typeOf(column.child(column.children().size() - 1), records));
        return column.field().logicalType() instanceof LogicalType.ListOf
                ? Schema.createArray(item)
                : Schema.createMap(item);
    }

    private static Schema typeOf(Scalar scalar) {
        String local = scalar.field().logicalType() instanceof LogicalType.Zoneless ? "local-" : "";
        return switch (scalar.kind()) {
            case BOOLEAN -> Schema.create(Schema.Type.BOOLEAN);
            case INT -> Schema.create(Schema.Type.INT);
            case LONG -> Schema.create(Schema.Type.LONG);
            case FLOAT -> Schema.create(Schema.Type.FLOAT);
            case DOUBLE -> Schema.create(Schema.Type.DOUBLE);
            case STRING -> Schema.create(Schema.Type.STRING);
            case BINARY -> Schema.create(Schema.Type.BYTES);
            case JSON -> with(Schema.Type.STRING, SQL_TYPE, "JSON");
            case DATE -> with(Schema.Type.INT, LOGICAL_TYPE, "date");
            case TIME ->
                with(
                        scalar.unit() == TimeUnits.MILLIS ? Schema.Type.INT : Schema.Type.LONG,
                        LOGICAL_TYPE,
                        "time-" + scalar.unit());
            case TIMESTAMP -> with(Schema.Type.LONG, LOGICAL_TYPE, local + "timestamp-" + scalar.unit());
            case DECIMAL, WIDE_DECIMAL ->
                LogicalTypes.decimal(
                                scalar.decimal().precision(), scalar.decimal().scale())
                        .addToSchema(Schema.create(Schema.Type.BYTES));
            case UNSIGNED_INT, UNSIGNED_LONG, INT96, HALF_FLOAT, UUID ->
                throw new IllegalStateException(scalar.kind() + " is not written to Avro");
        };
    }

    private static Schema with(Schema.Type type, String property, String value) {
        Schema schema = Schema.create(type);
        schema.addProp(property, value);
        return schema;
    }

    /** Returns how a type that is neither a union nor nested is stored. Bytes of no stated meaning are binary, unless text is wanted. */
    static Scalar scalar(Schema type, String name, boolean wantsText) {
        if (type.getLogicalType() instanceof LogicalTypes.Decimal decimal) {
            return new Scalar(
                    Kind.WIDE_DECIMAL,
                    new Field(name, new LogicalType.Decimal(decimal.getPrecision(), decimal.getScale())));
        }
        String logical =
                type.getLogicalType() == null ? "" : type.getLogicalType().getName();
        TimeUnits unit = logical.endsWith("millis")
                ? TimeUnits.MILLIS
                : logical.endsWith("micros") ? TimeUnits.MICROS : TimeUnits.NANOS;
        if (logical.contains("timestamp-")) {
            return Scalar.timestamp(name, unit, logical.startsWith("local"));
        }
        if (logical.startsWith("time-")) {
            return new Scalar(Kind.TIME, new Field(name, new LogicalType.Time(unit.precision())), unit);
        }
        return switch (type.getType()) {
            case BOOLEAN -> new Scalar(Kind.BOOLEAN, new Field(name, ColumnType.BOOLEAN));
            case INT ->
                logical.equals("date")
                        ? new Scalar(Kind.DATE, new Field(name, new LogicalType.Date(null)))
                        : new Scalar(Kind.INT, new Field(name, new LogicalType.Int32()));
            case LONG -> new Scalar(Kind.LONG, new Field(name, ColumnType.LONG));
            case FLOAT -> new Scalar(Kind.FLOAT, new Field(name, new LogicalType.Float32()));
            case DOUBLE -> new Scalar(Kind.DOUBLE, new Field(name, ColumnType.DOUBLE));
            case BYTES, FIXED ->
                logical.equals("uuid")
                        ? new Scalar(Kind.UUID, new Field(name, ColumnType.STRING))
                        : Scalar.bytes(name, wantsText);
            default ->
                "JSON".equals(type.getProp(SQL_TYPE))
                        ? new Scalar(Kind.JSON, new Field(name, ColumnType.JSON))
                        : Scalar.bytes(name, true);
        };
    }
}
