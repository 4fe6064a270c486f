package dev.millrace.databases;

import dev.millrace.api.page.ColumnType;
import java.math.BigDecimal;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.text.Collator;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.HexFormat;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Fetches one column of one query, and compares it with the value at which an incremental run begins. */
class ColumnReader {

    private final SourceColumn column;
    private final ReadDialect dialect;
    private final int index;
    private final int exactIndex;
    private final Collator collator = Collator.getInstance(Locale.ROOT);

    /** The index of the server's collation key, or 0 if none is selected. */
    private int keyIndex;

    private long zeroDates;

    /** Adds the extra column that it needs, if any. */
    ColumnReader(SourceColumn column, ReadDialect dialect, ExtraColumns extras) {
        this.column = column;
        this.dialect = dialect;
        index = column.index();
        exactIndex = dialect.exactValue(column.form())
                .map(expression -> extras.add(column, expression))
                .orElse(index);
        collator.setStrength(Collator.PRIMARY);
    }

    SourceColumn column() {
        return column;
    }

    /** How many of MySQL's zero dates have been fetched for a column that loads them as null. */
    long zeroDates() {
        return zeroDates;
    }

    /** Fetches the value as the server has it, before any conversion. */
    @Nullable
    Object fetch(ResultSet rows) throws SQLException {
        if (column.form().isTime()) {
            return time(rows);
        }
        Object value = switch (column.form()) {
            case WHOLE -> rows.getLong(index);
            case FLOAT -> exactIndex == index ? rows.getString(index) : (Object) (float) rows.getDouble(exactIndex);
            case FLAG -> flag(rows);
            case BYTES -> rows.getBytes(index);
            default -> rows.getString(index);
        };
        return rows.wasNull()
                ? null
                : value instanceof byte[] bytes ? "\\x" + HexFormat.of().formatHex(bytes) : value;
    }

    /** MySQL's booleans are small numbers. Any but 0 and 1 stays a number, and so fits only a column of another type. */
    private Object flag(ResultSet rows) throws SQLException {
        String text = rows.getString(index);
        boolean isNumber = text != null && !text.isEmpty() && Character.isDigit(text.charAt(text.length() - 1));
        return isNumber && !"0".equals(text) && !"1".equals(text)
                ? (Object) Long.valueOf(text)
                : (Object) rows.getBoolean(index);
    }

    /** For a value such as {@code infinity} or a zero date, a driver may return null, return the MIN or MAX of a class, or throw. */
    private @Nullable Object time(ResultSet rows) throws SQLException {
        Object time;
        try {
            time = switch (column.form()) {
                case DATE -> rows.getObject(index, LocalDate.class);
                case LOCAL_TIME -> rows.getObject(index, LocalDateTime.class);
                default -> dialect.readInstant(rows, index, exactIndex);
            };
        } catch (DateTimeException | SQLDataException e) {
            time = null;
        }
        if (time != null && !isInfinite(time)) {
            return time;
        }
        String text = rows.getString(index);
        if (text == null) {
            return null;
        }
        SourceColumn.NotATime value = new SourceColumn.NotATime(text);
        zeroDates += value.isZero() && column.field().type() != ColumnType.STRING ? 1 : 0;
        return value;
    }

    private static boolean isInfinite(Object time) {
        return time.equals(LocalDate.MAX)
                || time.equals(LocalDate.MIN)
                || time.equals(LocalDateTime.MAX)
                || time.equals(LocalDateTime.MIN);
    }

    /** Returns what stands for a fetched value in a row's digest. Digests are stored, so this must not change between releases. */
    @Nullable
    Object digested(ResultSet rows, @Nullable Object fetched) throws SQLException {
        if (fetched instanceof SourceColumn.NotATime value && value.isZero()) {
            return null;
        }
        return fetched instanceof Float ? rows.getString(index) : fetched;
    }

    /** Adds to the query the extra column that {@link #tieKey} needs. */
    void selectTieKey(ExtraColumns extras) {
        if (column.isCollated()) {
            dialect.collationKey().ifPresent(expression -> keyIndex = extras.add(column, expression));
        }
    }

    /**
     * Gives keys that are equal for any two values that the server holds equal, such as {@code rene} and {@code René}, or
     * 1.0 and 1.00. It does no harm if the keys of other values are equal too.
     */
    Object tieKey(ResultSet rows, Object fetched) throws SQLException {
        if (!(fetched instanceof String text)) {
            return fetched;
        }
        byte[] weights = keyIndex > 0 ? rows.getBytes(keyIndex) : null;
        if (weights != null) {
            return HexFormat.of().formatHex(weights);
        }
        if (column.form() == SourceColumn.Form.DECIMAL) {
            return text.contains(".") ? text.replaceFirst("\\.?0*$", "") : text;
        }
        return collator.getCollationKey(text.stripTrailing().toLowerCase(Locale.ROOT));
    }

    /** The SQL that compares the column with a value of {@code last_record}, which {@link #bind} then gives. */
    String compare(String quotedName, String operator) {
        return column.form() == SourceColumn.Form.INSTANT
                ? dialect.compareInstant(quotedName, operator)
                : quotedName + " " + operator + " ?";
    }

    /** Binds a value of {@code last_record}. */
    void bind(PreparedStatement query, int parameter, String stored) throws SQLException {
        String time = stored.replace(' ', 'T');
        switch (column.form()) {
            case WHOLE -> query.setLong(parameter, Long.parseLong(stored));
            case DECIMAL -> query.setBigDecimal(parameter, new BigDecimal(stored));
            case FLAG -> query.setBoolean(parameter, Boolean.parseBoolean(stored));
            case DATE -> query.setObject(parameter, LocalDate.parse(time.replaceFirst("T.*", "")));
            case LOCAL_TIME -> query.setObject(parameter, LocalDateTime.parse(time.replaceFirst("Z$", "")));
            case INSTANT -> query.setObject(parameter, dialect.instantParameter(instant(stored)));
            case BYTES -> query.setBytes(parameter, HexFormat.of().parseHex(stored.replace("\\x", "")));
            case TEXT, FLOAT -> query.setObject(parameter, stored, dialect.untypedString());
        }
    }

    /** Reads a value of {@code last_record} as an instant. */
    static Instant instant(String stored) {
        String time = stored.replace(' ', 'T');
        return OffsetDateTime.parse(time.matches(".*T.*[-+Z].*") ? time : time + "Z")
                .toInstant();
    }
}
