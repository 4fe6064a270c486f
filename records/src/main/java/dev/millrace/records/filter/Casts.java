package dev.millrace.records.filter;

import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.Cells;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.LogicalType;
import dev.millrace.records.json.Json;
import dev.millrace.records.text.CellParser;
import dev.millrace.records.text.CellPrinter;
import dev.millrace.records.text.TextColumn;
import dev.millrace.records.time.TimeOptions;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Converts a value, of a class that {@link Cells#get} gives, to another type. */
public final class Casts {
    private static final int NANO_DIGITS = 9;

    private Casts() {}

    /**
     * Casts a value. A double is truncated to a long, and a time converts to and from epoch seconds.
     *
     * @throws BadValue if the value has no such form
     */
    public static @Nullable Object cast(@Nullable Object value, ColumnType to, TimeOptions times) {
        if (value == null) {
            return null;
        }
        if (to == ColumnType.STRING) {
            return value instanceof Instant time ? times.printer().print(time) : value.toString();
        }
        if (value instanceof String text) {
            Cells cell = new Cells(to, 1);
            new CellParser(new TextColumn(new Field("", to), times)).parse(text, cell, 0);
            return cell.get(0);
        }
        try {
            return switch (to) {
                case DOUBLE ->
                    value instanceof Double ? value : (Object) number(value).doubleValue();
                case LONG ->
                    number(value)
                            .setScale(0, value instanceof Instant ? RoundingMode.FLOOR : RoundingMode.DOWN)
                            .longValueExact();
                case BOOLEAN -> cast(number(value).toPlainString().replaceFirst("\\.0+$", ""), to, times);
                case TIMESTAMP -> instant(number(value));
                default -> Json.text(value);
            };
        } catch (ArithmeticException | NumberFormatException | DateTimeException e) {
            throw BadValue.of(value, "does not fit a " + to);
        }
    }

    /** Casts a value of a column. When cast to text, a decimal keeps its scale and a date keeps its calendar day. */
    public static @Nullable Object cast(@Nullable Object value, Field from, ColumnType to, TimeOptions times) {
        if (to.isText()
                && value instanceof Double real
                && Double.isFinite(real)
                && from.logicalType() instanceof LogicalType.Decimal decimal) {
            return decimal.text(real);
        }
        if (to == ColumnType.STRING && value instanceof Instant && from.logicalType() != null) {
            Cells cell = new Cells(ColumnType.TIMESTAMP, 1);
            cell.set(0, value);
            return new CellPrinter(from, times.printer()).text(cell, 0);
        }
        return cast(value, to, times);
    }

    private static BigDecimal number(Object value) {
        if (value instanceof Instant time) {
            return BigDecimal.valueOf(time.getEpochSecond()).add(BigDecimal.valueOf(time.getNano(), NANO_DIGITS));
        }
        return value instanceof Boolean flag ? BigDecimal.valueOf(flag ? 1 : 0) : new BigDecimal(value.toString());
    }

    private static Instant instant(BigDecimal seconds) {
        return Instant.ofEpochSecond(
                seconds.toBigInteger().longValueExact(),
                seconds.remainder(BigDecimal.ONE).movePointRight(NANO_DIGITS).longValue());
    }
}
