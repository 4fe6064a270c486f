package dev.millrace.databases;

import dev.millrace.api.config.Setting;
import dev.millrace.api.config.ValueType;
import dev.millrace.records.ColumnType;
import dev.millrace.records.Field;
import dev.millrace.records.config.Options;
import dev.millrace.records.filter.Casts;
import dev.millrace.records.time.TimeFormat;
import dev.millrace.records.time.TimeOptions;
import java.math.BigDecimal;
import java.sql.JDBCType;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A column of a query's result.
 *
 * @param index counted from 1
 * @param field what it is loaded as
 */
record SourceColumn(int index, Field field, Form form, TimeOptions times, Dialect dialect) {
    static final Setting<String> COLUMN_OPTIONS = Options.mapping(
            "column_options",
            "By column: the `type` to load it as; its `timezone`; the `timestamp_format` of a time that is loaded as a string.");
    static final Setting<String> TYPE_OPTIONS =
            Options.mapping("default_column_options", "The same by SQL type, such as `DECIMAL` or `DATE`.");

    private static final Setting<ColumnType> TYPE = Setting.of("type", ValueType.oneOf(ColumnType.class), "");
    private static final Setting<String> VALUE_TYPE =
            Setting.text("value_type", "").byDefault("coalesce");
    private static final Setting<TimeFormat> FORMAT = Setting.of("timestamp_format", TimeFormat.TYPE, "");
    /** The digits that a double always keeps, and a long. */
    private static final int DOUBLE_DIGITS = 15;

    private static final int LONG_DIGITS = 18;

    private static final Pattern OTHER_NUMBER = Pattern.compile("(?![01]$)-?\\d+");

    /** How a value is fetched. */
    enum Form {
        TEXT,
        DECIMAL,
        BYTES,
        WHOLE,
        FLAG,
        DATE,
        LOCAL_TIME,
        INSTANT
    }

    static SourceColumn of(Dialect dialect, Options input, ResultSetMetaData columns, int index) throws SQLException {
        String name = columns.getColumnLabel(index);
        String typeName = columns.getColumnTypeName(index).toLowerCase(Locale.ROOT);
        JDBCType sqlType = JDBCType.valueOf(columns.getColumnType(index));
        Options byType = input.section(TYPE_OPTIONS)
                .section(Setting.text(sqlType.name(), "").formerly(typeName.toUpperCase(Locale.ROOT), typeName));
        Options own = input.section(COLUMN_OPTIONS)
                .section(Setting.text(name, ""))
                .withDefaults(byType.node().plain())
                .check(List.of(TYPE, VALUE_TYPE, FORMAT, TimeOptions.ZONE));
        Form form = own.get(VALUE_TYPE).matches("string|json")
                ? Form.TEXT
                : formOf(dialect, sqlType, typeName, columns.getPrecision(index));
        ColumnType natural = switch (own.get(VALUE_TYPE)) {
            case "string" -> ColumnType.STRING;
            case "json" -> ColumnType.JSON;
            case "long" -> ColumnType.LONG;
            case "double", "float" -> ColumnType.DOUBLE;
            case "boolean" -> ColumnType.BOOLEAN;
            default -> typeOf(form, sqlType, typeName, columns.getPrecision(index), columns.getScale(index));
        };
        TimeFormat format = own.find(FORMAT).orElseGet(() -> TimeFormat.of(form == Form.DATE ? "%F" : "%F %T.%6N"));
        return new SourceColumn(
                index,
                new Field(name, own.find(TYPE).orElse(natural)),
                form,
                new TimeOptions(
                        format,
                        own.find(TimeOptions.ZONE).orElse(input.get(TimeOptions.DEFAULT_ZONE)),
                        LocalDate.EPOCH),
                dialect);
    }

    private static Form formOf(Dialect dialect, JDBCType type, String typeName, int precision) {
        return switch (type) {
            case BOOLEAN, BIT -> typeName.startsWith("bool") || precision <= 1 ? Form.FLAG : Form.TEXT;
            case TINYINT, SMALLINT, INTEGER, BIGINT -> typeName.equals("bigint unsigned") ? Form.DECIMAL : Form.WHOLE;
            case NUMERIC, DECIMAL -> Form.DECIMAL;
            case BINARY, VARBINARY, LONGVARBINARY, BLOB -> typeName.equals("json") ? Form.TEXT : Form.BYTES;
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
            case BYTES -> ColumnType.STRING;
            case DECIMAL ->
                precision > 0 && precision <= DOUBLE_DIGITS
                        ? ColumnType.DOUBLE
                        : (precision > 0 && precision <= LONG_DIGITS && scale == 0) || type == JDBCType.BIGINT
                                ? ColumnType.LONG
                                : ColumnType.STRING;
            case TEXT ->
                typeName.matches("jsonb?")
                        ? ColumnType.JSON
                        : typeName.matches("(float|double|real).*") ? ColumnType.DOUBLE : ColumnType.STRING;
        };
    }

    /** The value as the server has it. */
    @Nullable
    Object fetch(ResultSet rows) throws SQLException {
        Object value = switch (form) {
            case TEXT, DECIMAL -> rows.getString(index);
            case WHOLE -> rows.getLong(index);
            case FLAG -> flag(rows);
            case BYTES -> rows.getBytes(index);
            case DATE -> rows.getObject(index, LocalDate.class);
            case LOCAL_TIME -> rows.getObject(index, LocalDateTime.class);
            case INSTANT -> dialect.readInstant(rows, index);
        };
        return rows.wasNull()
                ? null
                : value instanceof byte[] bytes ? "\\x" + HexFormat.of().formatHex(bytes) : value;
    }

    /** MySQL's booleans are small numbers. Any but 0 and 1 stays a number, and so fits only a column of another type. */
    private Object flag(ResultSet rows) throws SQLException {
        String text = rows.getString(index);
        return text != null && OTHER_NUMBER.matcher(text).matches()
                ? (Object) Long.valueOf(text)
                : (Object) rows.getBoolean(index);
    }

    /** A fetched value as one of the field's type. */
    @Nullable
    Object load(@Nullable Object fetched) {
        Object value = fetched instanceof LocalDate day ? day.atStartOfDay() : fetched;
        return Casts.cast(
                value instanceof LocalDateTime local
                        ? local.atZone(times.zone()).toInstant()
                        : value,
                field.type(),
                times);
    }

    /** A fetched value as {@code last_record} holds it. */
    static Object stored(Object fetched) {
        return fetched instanceof LocalDateTime local
                ? DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(local)
                : fetched instanceof Long || fetched instanceof Boolean ? fetched : fetched.toString();
    }

    /** Binds a value of {@code last_record}. */
    void bind(PreparedStatement query, int parameter, String stored) throws SQLException {
        String time = stored.replace(' ', 'T');
        switch (form) {
            case WHOLE -> query.setLong(parameter, Long.parseLong(stored));
            case DECIMAL -> query.setBigDecimal(parameter, new BigDecimal(stored));
            case FLAG -> query.setBoolean(parameter, Boolean.parseBoolean(stored));
            case DATE -> query.setObject(parameter, LocalDate.parse(time.replaceFirst("T.*", "")));
            case LOCAL_TIME -> query.setObject(parameter, LocalDateTime.parse(time.replaceFirst("Z$", "")));
            case INSTANT ->
                query.setObject(
                        parameter,
                        dialect.instantParameter(OffsetDateTime.parse(time.matches(".*T.*[-+Z].*") ? time : time + "Z")
                                .toInstant()));
            case BYTES -> query.setBytes(parameter, HexFormat.of().parseHex(stored.replace("\\x", "")));
            case TEXT -> query.setObject(parameter, stored, dialect.untypedString());
        }
    }
}
