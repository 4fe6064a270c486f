package dev.millrace.records.parquet;

import dev.millrace.api.page.LogicalType.Struct;
import dev.millrace.api.page.LogicalType.Zoneless;
import dev.millrace.records.typed.Scalar;
import dev.millrace.records.typed.StoredColumn;
import dev.millrace.records.typed.TimeUnits;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.DateType;
import org.apache.parquet.format.DecimalType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.JsonType;
import org.apache.parquet.format.ListType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.MapType;
import org.apache.parquet.format.MicroSeconds;
import org.apache.parquet.format.MilliSeconds;
import org.apache.parquet.format.NanoSeconds;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.StringType;
import org.apache.parquet.format.TimeType;
import org.apache.parquet.format.TimeUnit;
import org.apache.parquet.format.TimestampType;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/** The schema of the files that hold some columns. Every value is optional, except for the key of a map. */
final class WriteSchema {
    private static final int INT_DIGITS = 9;

    private final List<SchemaElement> elements = new ArrayList<>();
    private final List<Leaf> leaves = new ArrayList<>();

    private final Iterator<Integer> fieldIds;

    /** The ids, if there are any, are those of each column followed by those of the values inside it. */
    WriteSchema(List<StoredColumn> columns, List<Integer> fieldIds) {
        this.fieldIds = fieldIds.iterator();
        elements.add(new SchemaElement("record").setNum_children(columns.size()));
        columns.forEach(column -> add(column, column.field().name(), FieldRepetitionType.OPTIONAL, List.of(), 0, 0));
    }

    /** Returns the schema's tree in the form of the footer: each group is followed by its children. */
    List<SchemaElement> elements() {
        return elements;
    }

    List<Leaf> leaves() {
        return leaves;
    }

    private void add(
            StoredColumn column,
            String name,
            FieldRepetitionType presence,
            List<String> parent,
            int outerDefinition,
            int repetition) {
        SchemaElement element = new SchemaElement(name).setRepetition_type(presence);
        elements.add(element);
        if (fieldIds.hasNext()) {
            element.setField_id(fieldIds.next());
        }
        List<String> path = append(parent, name);
        int definition = outerDefinition + (presence == FieldRepetitionType.OPTIONAL ? 1 : 0);
        Scalar scalar = column.scalar();
        if (scalar != null) {
            // Field ids are for Iceberg, which has no type for JSON.
            annotate(
                    element,
                    scalar.kind() == Scalar.Kind.JSON && element.isSetField_id() ? Scalar.bytes(name, true) : scalar);
            leaves.add(new Leaf(element, path, scalar, definition, repetition));
        } else if (column.field().logicalType() instanceof Struct) {
            element.setNum_children(column.children().size());
            column.children()
                    .forEach(member -> add(
                            member, member.field().name(), FieldRepetitionType.OPTIONAL, path, definition, repetition));
        } else if (column.children().size() == 1) {
            element.setNum_children(1)
                    .setConverted_type(ConvertedType.LIST)
                    .setLogicalType(LogicalType.LIST(new ListType()));
            add(
                    column.child(0),
                    "element",
                    FieldRepetitionType.OPTIONAL,
                    addRepeated(path, "list", 1),
                    definition + 1,
                    repetition + 1);
        } else {
            element.setNum_children(1)
                    .setConverted_type(ConvertedType.MAP)
                    .setLogicalType(LogicalType.MAP(new MapType()));
            List<String> entry = addRepeated(path, "key_value", 2);
            add(column.child(0), "key", FieldRepetitionType.REQUIRED, entry, definition + 1, repetition + 1);
            add(column.child(1), "value", FieldRepetitionType.OPTIONAL, entry, definition + 1, repetition + 1);
        }
    }

    private List<String> addRepeated(List<String> parent, String name, int children) {
        elements.add(new SchemaElement(name)
                .setRepetition_type(FieldRepetitionType.REPEATED)
                .setNum_children(children));
        return append(parent, name);
    }

    private static List<String> append(List<String> path, String name) {
        return Stream.concat(path.stream(), Stream.of(name)).toList();
    }

    /** Older readers know only the converted type, so both kinds of annotation are written. */
    private static void annotate(SchemaElement element, Scalar scalar) {
        boolean isMillis = scalar.unit() == TimeUnits.MILLIS;
        switch (scalar.kind()) {
            case BOOLEAN -> element.setType(Type.BOOLEAN);
            case INT -> element.setType(Type.INT32);
            case LONG -> element.setType(Type.INT64);
            case FLOAT -> element.setType(Type.FLOAT);
            case DOUBLE -> element.setType(Type.DOUBLE);
            case INT96 -> element.setType(Type.INT96);
            case BINARY -> element.setType(Type.BYTE_ARRAY);
            case STRING ->
                element.setType(Type.BYTE_ARRAY)
                        .setConverted_type(ConvertedType.UTF8)
                        .setLogicalType(LogicalType.STRING(new StringType()));
            case JSON ->
                element.setType(Type.BYTE_ARRAY)
                        .setConverted_type(ConvertedType.JSON)
                        .setLogicalType(LogicalType.JSON(new JsonType()));
            case DATE ->
                element.setType(Type.INT32)
                        .setConverted_type(ConvertedType.DATE)
                        .setLogicalType(LogicalType.DATE(new DateType()));
            case TIME ->
                element.setType(isMillis ? Type.INT32 : Type.INT64)
                        .setConverted_type(converted(scalar, ConvertedType.TIME_MILLIS, ConvertedType.TIME_MICROS))
                        .setLogicalType(LogicalType.TIME(new TimeType(false, unit(scalar))));
            case TIMESTAMP ->
                element.setType(Type.INT64)
                        .setConverted_type(
                                converted(scalar, ConvertedType.TIMESTAMP_MILLIS, ConvertedType.TIMESTAMP_MICROS))
                        .setLogicalType(LogicalType.TIMESTAMP(
                                new TimestampType(!(scalar.field().logicalType() instanceof Zoneless), unit(scalar))));
            case DECIMAL ->
                annotateDecimal(
                        element.setType(scalar.decimal().precision() <= INT_DIGITS ? Type.INT32 : Type.INT64), scalar);
            case WIDE_DECIMAL ->
                annotateDecimal(
                        element.setType(Type.FIXED_LEN_BYTE_ARRAY).setType_length(scalar.decimalBytes()), scalar);
            case UNSIGNED_INT, UNSIGNED_LONG, HALF_FLOAT, UUID ->
                throw new IllegalArgumentException(scalar.kind() + " is only read");
        }
    }

    private static void annotateDecimal(SchemaElement element, Scalar scalar) {
        element.setPrecision(scalar.decimal().precision())
                .setScale(scalar.decimal().scale())
                .setConverted_type(ConvertedType.DECIMAL)
                .setLogicalType(LogicalType.DECIMAL(new DecimalType(element.getScale(), element.getPrecision())));
    }

    private static @Nullable ConvertedType converted(Scalar scalar, ConvertedType millis, ConvertedType micros) {
        return scalar.unit() == TimeUnits.NANOS ? null : scalar.unit() == TimeUnits.MILLIS ? millis : micros;
    }

    private static TimeUnit unit(Scalar scalar) {
        return switch (scalar.unit()) {
            case MILLIS -> TimeUnit.MILLIS(new MilliSeconds());
            case MICROS -> TimeUnit.MICROS(new MicroSeconds());
            case NANOS -> TimeUnit.NANOS(new NanoSeconds());
        };
    }
}
