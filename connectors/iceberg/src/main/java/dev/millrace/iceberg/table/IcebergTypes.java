package dev.millrace.iceberg.table;

import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.LogicalType;
import dev.millrace.api.page.Schema;
import dev.millrace.records.text.ColumnTypes;
import dev.millrace.records.typed.Scalar;
import dev.millrace.records.typed.TimeUnits;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** The correspondence between Millrace's types and Iceberg's. */
public final class IcebergTypes {
    private IcebergTypes() {}

    /** Returns the schema of a new table, in which every column is optional. */
    static org.apache.iceberg.Schema schemaOf(Schema rows) {
        return new org.apache.iceberg.Schema(members(rows.fields(), new AtomicInteger()));
    }

    private static List<Types.NestedField> members(List<Field> fields, AtomicInteger ids) {
        return fields.stream()
                .map(field -> Types.NestedField.optional(ids.incrementAndGet(), field.name(), typeOf(field, ids)))
                .toList();
    }

    /** Returns the type for a column. JSON, and a decimal that is wider than Iceberg allows, are kept as text. */
    static Type typeOf(Field field) {
        return typeOf(field, new AtomicInteger());
    }

    private static Type typeOf(Field field, AtomicInteger ids) {
        LogicalType logical = field.logicalType();
        if (logical instanceof LogicalType.Struct struct) {
            return Types.StructType.of(members(struct.children(), ids));
        }
        if (logical instanceof LogicalType.ListOf list) {
            return Types.ListType.ofOptional(ids.incrementAndGet(), typeOf(list.element(), ids));
        }
        if (logical instanceof LogicalType.MapOf map) {
            return Types.MapType.ofOptional(
                    ids.incrementAndGet(), ids.incrementAndGet(), typeOf(map.key(), ids), typeOf(map.value(), ids));
        }
        if (logical instanceof LogicalType.Decimal decimal
                && decimal.precision() > 0
                && decimal.precision() <= LogicalType.Decimal.MAX_PRECISION) {
            return Types.DecimalType.of(decimal.precision(), decimal.scale());
        }
        return switch (field.type()) {
            case BOOLEAN -> Types.BooleanType.get();
            case LONG -> logical instanceof LogicalType.Int32 ? Types.IntegerType.get() : Types.LongType.get();
            case DOUBLE -> logical instanceof LogicalType.Float32 ? Types.FloatType.get() : Types.DoubleType.get();
            case JSON -> Types.StringType.get();
            case STRING ->
                logical instanceof LogicalType.Binary
                        ? Types.BinaryType.get()
                        : logical instanceof LogicalType.Time ? Types.TimeType.get() : Types.StringType.get();
            case TIMESTAMP ->
                logical instanceof LogicalType.Date
                        ? Types.DateType.get()
                        : logical instanceof LogicalType.LocalTimestamp
                                ? Types.TimestampType.withoutZone()
                                : Types.TimestampType.withZone();
        };
    }

    /**
     * Returns the column for a field of a table.
     *
     * @throws IllegalArgumentException if its type cannot be read
     */
    public static Field fieldOf(Types.NestedField field) {
        Type type = field.type();
        String name = field.name();
        List<Field> children = type.isNestedType()
                ? type.asNestedType().fields().stream()
                        .map(IcebergTypes::fieldOf)
                        .toList()
                : List.of();
        return switch (type.typeId()) {
            case BOOLEAN -> new Field(name, ColumnType.BOOLEAN);
            case INTEGER -> new Field(name, new LogicalType.Int32());
            case LONG -> new Field(name, ColumnType.LONG);
            case FLOAT -> new Field(name, new LogicalType.Float32());
            case DOUBLE -> new Field(name, ColumnType.DOUBLE);
            case DECIMAL ->
                new Field(
                        name,
                        new LogicalType.Decimal(
                                ((Types.DecimalType) type).precision(), ((Types.DecimalType) type).scale()));
            case DATE -> new Field(name, new LogicalType.Date(null));
            case TIME -> new Field(name, new LogicalType.Time(ColumnTypes.MICROSECONDS));
            case TIMESTAMP ->
                Scalar.timestamp(name, TimeUnits.MICROS, !((Types.TimestampType) type).shouldAdjustToUTC())
                        .field();
            case TIMESTAMP_NANO ->
                Scalar.timestamp(name, TimeUnits.NANOS, !((Types.TimestampNanoType) type).shouldAdjustToUTC())
                        .field();
            case STRING, UUID -> new Field(name, ColumnType.STRING);
            case BINARY, FIXED -> new Field(name, new LogicalType.Binary());
            case STRUCT, LIST, MAP -> new Field(name, nested(type, children));
            default ->
                throw new IllegalArgumentException("the column " + name + " has the type " + type
                        + ", which cannot be read; list the others under columns");
        };
    }

    /** Returns a type of the same kind as a nested one of Iceberg's, with these children. */
    static LogicalType nested(Type kind, List<Field> children) {
        return kind.isStructType()
                ? new LogicalType.Struct(children)
                : kind.isListType()
                        ? new LogicalType.ListOf(children.get(0))
                        : new LogicalType.MapOf(children.get(0), children.get(1));
    }

    static List<Field> childrenOf(Field field) {
        return field.logicalType() instanceof LogicalType.Nested nested ? nested.children() : List.of();
    }

    /** Finds the counterpart of one of some children in a nested type. A struct's are found by name, in any case. */
    static Optional<Types.NestedField> counterpart(Type parent, List<Field> children, int index) {
        if (!parent.isStructType()) {
            return Optional.of(parent.asNestedType().fields().get(index));
        }
        String name = children.get(index).name();
        return Optional.ofNullable(parent.asStructType().field(name))
                .or(() -> parent.asStructType().fields().stream()
                        .filter(member -> member.name().equalsIgnoreCase(name))
                        .findFirst());
    }
}
