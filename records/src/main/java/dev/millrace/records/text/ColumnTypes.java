package dev.millrace.records.text;

import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.LogicalType;
import dev.millrace.records.time.TimesOfDay;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** The spelling of a column's type in a config. */
public final class ColumnTypes {
    /** Embulk's six types, and then the others. */
    public enum Name {
        BOOLEAN,
        LONG,
        DOUBLE,
        STRING,
        TIMESTAMP,
        JSON,
        INT,
        FLOAT,
        DECIMAL,
        BINARY,
        DATE,
        TIME,
        LOCAL_TIMESTAMP,
        LIST,
        MAP,
        STRUCT;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** The digits after the seconds that a time has unless it says otherwise. */
    public static final int MICROSECONDS = 6;

    public static final Setting<Name> TYPE = Setting.of(
                    "type", ValueType.oneOf(Name.class), "The column's [type](../../types.md).")
            .required();
    private static final Setting<Integer> PRECISION = Setting.of(
            "precision",
            ValueType.integer(0, LogicalType.Decimal.MAX_PRECISION),
            "A decimal's digits, or a time's digits after the seconds.");
    private static final Setting<Integer> SCALE = Setting.of(
                    "scale",
                    ValueType.integer(0, LogicalType.Decimal.MAX_PRECISION),
                    "A decimal's digits after the point.")
            .byDefault(0);
    private static final Setting<String> ELEMENT = Setting.mapping("element", "The type of a list's items.");
    private static final Setting<String> KEY = Setting.mapping("key", "The type of a map's keys. By default string.");
    private static final Setting<String> VALUE = Setting.mapping("value", "The type of a map's values.");
    private static final Setting<String> FIELDS = Setting.list("fields", "The members of a struct.");

    /** The keys that some types have beside {@link #TYPE}. */
    public static final List<Setting<?>> PARAMETERS = List.of(PRECISION, SCALE, ELEMENT, KEY, VALUE, FIELDS);

    private ColumnTypes() {}

    /** Reads the declarations of the values inside a list, a map or a struct. Each has a name. */
    static List<Settings> children(Settings column) {
        return switch (column.get(TYPE)) {
            case LIST -> List.of(child(column, ELEMENT));
            case MAP ->
                List.of(
                        child(column.withDefaults(Map.of(KEY.key(), Map.of(TYPE.key(), "string"))), KEY),
                        child(column, VALUE));
            case STRUCT -> column.items(FIELDS);
            default -> List.of();
        };
    }

    private static Settings child(Settings column, Setting<String> part) {
        if (!column.isSet(part)) {
            throw column.invalid(
                    part, "is required for a " + column.get(TYPE) + ", as in " + part.key() + ": {type: long}");
        }
        return column.section(part).withDefaults(Map.of(TextColumn.NAME.key(), part.key()));
    }

    /** Reads a column's type, given the fields of its {@link #children}. */
    static Field field(String name, Settings column, List<Field> children) {
        Name type = column.get(TYPE);
        if (type != Name.DECIMAL && column.isSet(SCALE)) {
            throw column.invalid(SCALE, "applies only to the type decimal");
        }
        if (!Set.of(Name.DECIMAL, Name.TIME, Name.TIMESTAMP, Name.LOCAL_TIMESTAMP)
                        .contains(type)
                && column.isSet(PRECISION)) {
            throw column.invalid(PRECISION, "applies only to decimals and times");
        }
        LogicalType logical = switch (type) {
            case BOOLEAN, LONG, DOUBLE, STRING, JSON -> null;
            case TIMESTAMP -> column.isSet(PRECISION) ? new LogicalType.Timestamp(timePrecision(column)) : null;
            case INT -> new LogicalType.Int32();
            case FLOAT -> new LogicalType.Float32();
            case DECIMAL -> decimal(column);
            case BINARY -> new LogicalType.Binary();
            case DATE -> new LogicalType.Date(null);
            case TIME -> new LogicalType.Time(timePrecision(column));
            case LOCAL_TIMESTAMP -> new LogicalType.LocalTimestamp(timePrecision(column), null);
            case LIST -> new LogicalType.ListOf(children.get(0));
            case MAP -> map(column, children.get(0), children.get(1));
            case STRUCT -> struct(column, children);
        };
        return logical == null ? new Field(name, ColumnType.valueOf(type.name())) : new Field(name, logical);
    }

    private static int timePrecision(Settings column) {
        int precision = column.find(PRECISION).orElse(MICROSECONDS);
        if (precision > TimesOfDay.NANO_DIGITS) {
            throw column.invalid(PRECISION, "a time has at most 9 digits after the seconds");
        }
        return precision;
    }

    private static LogicalType decimal(Settings column) {
        int precision = column.find(PRECISION).orElse(0);
        if (precision == 0 || column.get(SCALE) > precision) {
            throw column.invalid(
                    PRECISION,
                    "a decimal needs its number of digits, which includes those after the point, as in precision: 18, scale: 4");
        }
        return new LogicalType.Decimal(precision, column.get(SCALE));
    }

    private static LogicalType map(Settings column, Field key, Field value) {
        if (key.type() == ColumnType.JSON) {
            throw column.invalid(KEY, "cannot be json, a list, a map or a struct");
        }
        return new LogicalType.MapOf(key, value);
    }

    private static LogicalType struct(Settings column, List<Field> members) {
        if (members.isEmpty() || members.stream().map(Field::name).distinct().count() < members.size()) {
            throw column.invalid(FIELDS, "list at least one member, and give each a name of its own");
        }
        return new LogicalType.Struct(members);
    }

    /** Returns a field's type without its parameters. */
    public static Name nameOf(Field field) {
        return Name.valueOf(field.typeName().replaceFirst("(?s)[(<].*", "").toUpperCase(Locale.ROOT));
    }

    /** Returns the entry of a {@code columns} list that declares a field. */
    public static Map<String, Object> entry(Field field) {
        Map<String, Object> entry = new LinkedHashMap<>(Map.of(TextColumn.NAME.key(), field.name()));
        entry.putAll(declaration(field));
        return entry;
    }

    private static Map<String, Object> declaration(Field field) {
        Map<String, Object> keys = new LinkedHashMap<>();
        keys.put(TYPE.key(), nameOf(field).toString());
        LogicalType type = field.logicalType();
        if (type instanceof LogicalType.Decimal decimal) {
            if (decimal.precision() == 0 || decimal.precision() > LogicalType.Decimal.MAX_PRECISION) {
                return Map.of(TYPE.key(), Name.STRING.toString());
            }
            keys.put(PRECISION.key(), decimal.precision());
            keys.put(SCALE.key(), decimal.scale());
        } else if (type instanceof LogicalType.ListOf list) {
            keys.put(ELEMENT.key(), declaration(list.element()));
        } else if (type instanceof LogicalType.MapOf map) {
            keys.put(KEY.key(), declaration(map.key()));
            keys.put(VALUE.key(), declaration(map.value()));
        } else if (type instanceof LogicalType.Struct struct) {
            keys.put(
                    FIELDS.key(),
                    struct.children().stream().map(ColumnTypes::entry).toList());
        } else if (timePrecision(field) != MICROSECONDS) {
            keys.put(PRECISION.key(), timePrecision(field));
        }
        return keys;
    }

    /** Returns how many digits after the seconds an output must keep of a column's times. */
    public static int timePrecision(Field field) {
        if (field.logicalType() instanceof LogicalType.Timestamp timestamp) {
            return timestamp.precision();
        }
        if (field.logicalType() instanceof LogicalType.LocalTimestamp local) {
            return local.precision();
        }
        return field.logicalType() instanceof LogicalType.Time time ? time.precision() : MICROSECONDS;
    }
}
