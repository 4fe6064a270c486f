package dev.millrace.databases;

import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.LogicalType;
import dev.millrace.records.filter.Casts;
import dev.millrace.records.json.Json;
import dev.millrace.records.json.PostgresJson;
import dev.millrace.records.text.ColumnTypes;
import dev.millrace.records.text.Numbers;
import dev.millrace.records.time.TimeFormat;
import dev.millrace.records.time.TimeOptions;
import dev.millrace.records.time.TimePrinter;
import dev.millrace.records.time.TimesOfDay;
import java.math.BigDecimal;
import java.sql.JDBCType;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.Temporal;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A column of a query's result.
 *
 * @param index counted from 1
 * @param field what it is loaded as
 * @param typeName the server's name for its type, in lower case
 */
record SourceColumn(int index, Field field, Form form, String typeName, TimeOptions times) {
    static final Setting<String> COLUMN_OPTIONS = Setting.mapping(
            "column_options",
            "By column: the `type` to load it as; its `timezone`; the `timestamp_format` of a time that is loaded as a string.");
    static final Setting<String> TYPE_OPTIONS =
            Setting.mapping("default_column_options", "The same by SQL type, such as `DECIMAL` or `DATE`.");

    private static final Setting<ColumnType> TYPE = Setting.of("type", ValueType.oneOf(ColumnType.class), "");
    private static final Setting<String> VALUE_TYPE =
            Setting.text("value_type", "").byDefault("coalesce");
    private static final Setting<TimeFormat> FORMAT = Setting.of("timestamp_format", TimeFormat.TYPE, "");

    /** The widest decimal that either server declares. The drivers give other numbers where there is no limit. */
    private static final int MAX_PRECISION = 1000;

    /** How a value is fetched. */
    enum Form {
        TEXT,
        DECIMAL,
        FLOAT,
        BYTES,
        WHOLE,
        FLAG,
        DATE,
        LOCAL_TIME,
        INSTANT;

        boolean isTime() {
            return this == DATE || this == LOCAL_TIME || this == INSTANT;
        }
    }

    /** What a column of dates or times holds in place of one: {@code infinity}, {@code 0000-00-00} or {@code 2024-02-00}. */
    record NotATime(String text) {
        boolean isZero() {
            return text.matches("[-0:. ]+");
        }

        @Override
        public String toString() {
            return text;
        }
    }

    /** A value that is not of its column's type, as SQLite allows. Only a plain string column can load it. */
    record Misfit(String text, String problem) {
        @Override
        public String toString() {
            return text;
        }
    }

    /** A date or a time that the database keeps as a text or a number, and compares in that form. */
    record SpeltTime(String text, Temporal time) {
        @Override
        public String toString() {
            return text;
        }
    }

    static SourceColumn of(Session session, int index, String name, SqlType type) {
        Dialect dialect = session.dialect();
        Settings input = session.options();
        String typeName = type.name();
        JDBCType sqlType = type.code();
        Settings byType = input.section(TYPE_OPTIONS)
                .section(Setting.text(sqlType.name(), "").formerly(typeName.toUpperCase(Locale.ROOT), typeName));
        Settings own = input.section(COLUMN_OPTIONS)
                .section(Setting.text(name, ""))
                .withDefaults(byType.node().plain())
                .check(List.of(TYPE, VALUE_TYPE, FORMAT, TimeOptions.ZONE));
        Form form = own.get(VALUE_TYPE).matches("string|json")
                ? Form.TEXT
                : formOf(dialect, sqlType, typeName, type.precision());
        ColumnType natural = switch (own.get(VALUE_TYPE)) {
            case "string" -> ColumnType.STRING;
            case "json" -> ColumnType.JSON;
            case "long" -> ColumnType.LONG;
            case "double", "float" -> ColumnType.DOUBLE;
            case "boolean" -> ColumnType.BOOLEAN;
            default -> typeOf(form, sqlType, typeName, type.precision(), type.scale());
        };
        TimeFormat format = own.find(FORMAT).orElseGet(() -> TimeFormat.of(form == Form.DATE ? "%F" : "%F %T.%6N"));
        ZoneId zone = own.find(TimeOptions.ZONE).orElseGet(session::zone);
        Field field = new Field(name, own.find(TYPE).orElse(natural));
        boolean isOwnType = !own.isSet(TYPE) && !own.get(VALUE_TYPE).matches("string|json|long|double|float|boolean");
        LogicalType logical = isOwnType ? logicalType(form, typeName, type.precision(), type.scale(), zone) : null;
        return new SourceColumn(
                index, field.withLogicalType(logical), form, typeName, new TimeOptions(format, zone, LocalDate.EPOCH));
    }

    private static @Nullable LogicalType logicalType(
            Form form, String typeName, int precision, int scale, ZoneId zone) {
        return switch (form) {
            case DATE -> new LogicalType.Date(zone);
            case LOCAL_TIME ->
                new LogicalType.LocalTimestamp(
                        scale > ColumnTypes.MICROSECONDS ? TimesOfDay.NANO_DIGITS : ColumnTypes.MICROSECONDS, zone);
            case DECIMAL -> decimal(precision, scale);
            case BYTES -> new LogicalType.Binary();
            case FLOAT -> new LogicalType.Float32();
            case WHOLE ->
                typeName.matches("int[24]|int(eger)?|(small)?serial|year|(tiny|small|medium)int( unsigned)?")
                        ? new LogicalType.Int32()
                        : null;
            case TEXT ->
                typeName.equals("time")
                        ? new LogicalType.Time(ColumnTypes.MICROSECONDS)
                        : element(typeName).map(LogicalType.ListOf::new).orElse(null);
            case FLAG, INSTANT -> null;
        };
    }

    /** Returns the element of a PostgreSQL array, if the server's text for it is the one that a list takes. */
    private static Optional<Field> element(String typeName) {
        String name = "element";
        return Optional.ofNullable(
                switch (typeName) {
                    case "_bool" -> new Field(name, ColumnType.BOOLEAN);
                    case "_int2", "_int4" -> new Field(name, new LogicalType.Int32());
                    case "_int8" -> new Field(name, ColumnType.LONG);
                    case "_float4" -> new Field(name, new LogicalType.Float32());
                    case "_float8" -> new Field(name, ColumnType.DOUBLE);
                    case "_text", "_varchar", "_bpchar", "_uuid" -> new Field(name, ColumnType.STRING);
                    case "_date" -> new Field(name, new LogicalType.Date(null));
                    case "_time" -> new Field(name, new LogicalType.Time(ColumnTypes.MICROSECONDS));
                    case "_bytea" -> new Field(name, new LogicalType.Binary());
                    default -> null;
                });
    }

    /** PostgreSQL allows a scale below 0 or above the precision. Such a column is treated as one without limits. */
    private static LogicalType.Decimal decimal(int precision, int scale) {
        return precision > 0 && precision <= MAX_PRECISION && scale >= 0 && scale <= precision
                ? new LogicalType.Decimal(precision, scale)
                : new LogicalType.Decimal(0, 0);
    }

    private static Form formOf(Dialect dialect, JDBCType type, String typeName, int precision) {
        return switch (type) {
            case BOOLEAN, BIT -> typeName.startsWith("bool") || precision <= 1 ? Form.FLAG : Form.TEXT;
            case TINYINT, SMALLINT, INTEGER, BIGINT -> typeName.equals("bigint unsigned") ? Form.DECIMAL : Form.WHOLE;
            case NUMERIC, DECIMAL -> Form.DECIMAL;
            case BINARY, VARBINARY, LONGVARBINARY, BLOB -> typeName.equals("json") ? Form.TEXT : Form.BYTES;
            case REAL, FLOAT -> Form.FLOAT;
            case DATE -> Form.DATE;
            case TIMESTAMP, TIMESTAMP_WITH_TIMEZONE -> dialect.isInstant(typeName) ? Form.INSTANT : Form.LOCAL_TIME;
            default -> Form.TEXT;
        };
    }

    private static ColumnType typeOf(Form form, JDBCType type, String typeName, int precision, int scale) {
        return switch (form) {
            case FLAG -> ColumnType.BOOLEAN;
            case WHOLE -> ColumnType.LONG;
            case DATE, LOCAL_TIME, INSTANT -> ColumnType.TIMESTAMP;
            case FLOAT -> ColumnType.DOUBLE;
            case BYTES -> ColumnType.STRING;
            case DECIMAL ->
                type == JDBCType.BIGINT
                        ? ColumnType.LONG
                        : new LogicalType.Decimal(Math.max(0, precision), scale).heldAs();
            case TEXT ->
                typeName.matches("jsonb?")
                        ? ColumnType.JSON
                        : typeName.matches("(float|double|real).*") ? ColumnType.DOUBLE : ColumnType.STRING;
        };
    }

    /** Whether the column holds strings that a collation compares. */
    boolean isCollated() {
        return form == Form.TEXT && typeName.matches(".*(char|text)");
    }

    /**
     * Converts a fetched value to one of the field's type.
     *
     * @throws BadValue if it has no such form
     */
    @Nullable
    Object load(@Nullable Object fetched) {
        if (fetched instanceof SpeltTime value) {
            return load(value.time());
        }
        if (fetched instanceof Misfit value) {
            if (field.type() == ColumnType.STRING && field.logicalType() == null) {
                return value.text();
            }
            throw BadValue.of(
                    value,
                    value.problem() + "; load the column as it is with column_options: {" + field.name()
                            + ": {value_type: string}}");
        }
        if (fetched instanceof NotATime value && field.type() != ColumnType.STRING) {
            if (value.isZero()) {
                return null;
            }
            throw BadValue.of(
                    value,
                    "is not a day of the calendar; load the column as a string with column_options: {" + field.name()
                            + ": {type: string}}, or leave the row out with where");
        }
        if (fetched instanceof Long number && field.type() == ColumnType.BOOLEAN && number != 0 && number != 1) {
            throw BadValue.of(
                    number,
                    "is neither true nor false; load the column as a number with column_options: {" + field.name()
                            + ": {type: long}}");
        }
        if (fetched instanceof String text && field.type() == ColumnType.JSON) {
            return text.isBlank() && !typeName.contains("hstore")
                    ? null
                    : Json.compactKeepingDigits(PostgresJson.of(typeName, text));
        }
        if (fetched instanceof Float real) {
            return Casts.cast(
                    field.type() == ColumnType.DOUBLE ? (Object) Numbers.widen(real) : plain(real),
                    field.type(),
                    times);
        }
        Object value = fetched instanceof LocalDate day ? day.atStartOfDay() : fetched;
        if (!(value instanceof LocalDateTime local)) {
            return Casts.cast(value, field.type(), times);
        }
        ZonedDateTime placed = local.atZone(times.zone());
        // A day may begin at 01:00. Any other difference means that the zone's clocks skipped this time.
        if (fetched instanceof LocalDate day
                ? placed.toLocalDate().equals(day)
                : placed.toLocalDateTime().equals(local)) {
            return Casts.cast(placed.toInstant(), field.type(), times);
        }
        if (field.type() == ColumnType.STRING) {
            return new TimePrinter(times.format(), times.zone().getRules().getOffset(local))
                    .print(local.toInstant(times.zone().getRules().getOffset(local)));
        }
        throw BadValue.of(
                local,
                "never occurred in " + times.zone() + ", whose clocks skipped it; give the column another"
                        + " timezone in column_options, or load it as a string");
    }

    private static String plain(float value) {
        return new BigDecimal(Float.toString(value)).stripTrailingZeros().toPlainString();
    }

    /** A fetched value as {@code last_record} holds it. The server compares a float as the double of the same value. */
    static Object stored(Object fetched) {
        if (fetched instanceof LocalDateTime local) {
            return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(local);
        }
        if (fetched instanceof Float real) {
            return Double.toString(real);
        }
        return fetched instanceof Long || fetched instanceof Boolean ? fetched : fetched.toString();
    }
}
