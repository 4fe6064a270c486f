package dev.millrace.bulk;

import dev.millrace.api.load.Data;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.LogicalType;
import dev.millrace.api.page.Schema;
import dev.millrace.records.text.ColumnTypes;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Converts a schema to data that can be stored or sent to another process, and back. */
public final class SchemaData {
    private static final String LOGICAL_TYPE = "logical_type";

    private SchemaData() {}

    public static List<Map<String, ?>> encode(List<Field> fields) {
        return fields.stream()
                .<Map<String, ?>>map(field -> encode(field).values())
                .toList();
    }

    public static Schema decode(List<Data> columns) {
        return new Schema(columns.stream().map(SchemaData::decode).toList());
    }

    private static Data encode(Field field) {
        Data column =
                Data.NONE.with("name", field.name()).with("type", field.type().toString());
        LogicalType type = field.logicalType();
        if (type == null) {
            return column;
        }
        column = column.with(LOGICAL_TYPE, ColumnTypes.nameOf(field).toString());
        if (type instanceof LogicalType.Decimal decimal) {
            return column.with("precision", decimal.precision()).with("scale", decimal.scale());
        }
        if (type instanceof LogicalType.Nested nested) {
            return column.with("children", encode(nested.children()));
        }
        ZoneId zone = type instanceof LogicalType.Zoneless zoneless ? zoneless.placedIn() : null;
        return column.with("precision", ColumnTypes.timePrecision(field))
                .with("zone", zone == null ? null : zone.getId());
    }

    private static Field decode(Data column) {
        ColumnType type = ColumnType.valueOf(column.text("type").toUpperCase(Locale.ROOT));
        int precision = (int) column.number("precision");
        ZoneId zone = column.findText("zone").map(ZoneId::of).orElse(null);
        List<Field> children = decode(column.list("children")).fields();
        LogicalType logical = switch (column.findText(LOGICAL_TYPE).orElse("")) {
            case "int" -> new LogicalType.Int32();
            case "float" -> new LogicalType.Float32();
            case "decimal" -> new LogicalType.Decimal(precision, (int) column.number("scale"));
            case "binary" -> new LogicalType.Binary();
            case "date" -> new LogicalType.Date(zone);
            case "time" -> new LogicalType.Time(precision);
            case "timestamp" -> new LogicalType.Timestamp(precision);
            case "local_timestamp" -> new LogicalType.LocalTimestamp(precision, zone);
            case "list" -> new LogicalType.ListOf(children.get(0));
            case "map" -> new LogicalType.MapOf(children.get(0), children.get(1));
            case "struct" -> new LogicalType.Struct(children);
            default -> null;
        };
        return new Field(column.text("name"), type).withLogicalType(logical);
    }
}
