package dev.millrace.databases;

import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.LogicalType;
import dev.millrace.records.text.Numbers;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Fetches each value in the form in which SQLite stores it. The driver's typed getters would make 0 of a text, and 1 of 1.5. */
final class SqliteReader extends ColumnReader {
    private static final Pattern WHOLE = Pattern.compile("-?\\d{1,19}");
    private static final Pattern REAL = Pattern.compile("-?(\\d+(\\.\\d+)?(E-?\\d+)?|Infinity)");

    private final SqliteTimes times;

    SqliteReader(SourceColumn column, ReadDialect dialect, ExtraColumns extras, SqliteTimes times) {
        super(column, dialect, extras);
        this.times = times;
    }

    @Override
    @Nullable
    Object fetch(ResultSet rows) throws SQLException {
        Object stored = rows.getObject(column().index());
        if (stored == null) {
            return null;
        }
        if (stored instanceof byte[] bytes) {
            return "\\x" + HexFormat.of().formatHex(bytes);
        }
        Object value = stored instanceof Integer small ? (Object) small.longValue() : stored;
        return switch (column().form()) {
            case DATE, LOCAL_TIME, INSTANT -> times.read(value, column().form() == SourceColumn.Form.DATE);
            case DECIMAL -> decimal(value);
            case BYTES -> new SourceColumn.Misfit(value.toString(), "is not a blob");
            case WHOLE, FLAG -> value instanceof Long ? value : value.toString();
            case TEXT, FLOAT -> text(value);
        };
    }

    /** A text is converted to the column's type only if nothing is lost, except that a double rounds a long integer. */
    private Object text(Object value) {
        String text = value.toString();
        boolean isRounded =
                value instanceof Long && column().field().type() == ColumnType.DOUBLE && !Numbers.fitsDouble(text);
        return isRounded ? new SourceColumn.Misfit(text, "has more digits than a double keeps") : text;
    }

    /** SQLite ignores a column's precision and scale. */
    private Object decimal(Object value) {
        if (!(value instanceof Long || (value instanceof Double real && Double.isFinite(real)))) {
            return new SourceColumn.Misfit(value.toString(), "is not a number");
        }
        BigDecimal number = new BigDecimal(value.toString()).stripTrailingZeros();
        if (!(column().field().logicalType() instanceof LogicalType.Decimal type) || type.precision() == 0) {
            return number.toPlainString();
        }
        return number.scale() <= type.scale() && number.setScale(type.scale()).precision() <= type.precision()
                ? number.setScale(type.scale()).toPlainString()
                : new SourceColumn.Misfit(number.toPlainString(), "does not fit " + type);
    }

    /** SQLite sorts every number before every text, so a value must be bound in the form that it was stored in. */
    @Override
    void bind(PreparedStatement query, int parameter, String stored) throws SQLException {
        boolean mayBeNumber = !column().typeName().equals("text");
        if (mayBeNumber && WHOLE.matcher(stored).matches() && new BigInteger(stored).bitLength() < Long.SIZE) {
            query.setLong(parameter, Long.parseLong(stored));
        } else if (mayBeNumber && REAL.matcher(stored).matches()) {
            query.setDouble(parameter, Double.parseDouble(stored));
        } else if (column().form() == SourceColumn.Form.WHOLE) {
            throw new NumberFormatException();
        } else {
            query.setObject(parameter, column().typeName().equals("blob") ? Parameters.bytesOrText(stored) : stored);
        }
    }
}
