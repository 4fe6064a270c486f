package dev.millrace.records.filter;

import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.Cells;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.LogicalType;
import dev.millrace.records.json.Json;
import dev.millrace.records.text.CellParser;
import dev.millrace.records.text.CellPrinter;
import dev.millrace.records.text.ColumnTypes;
import dev.millrace.records.text.Decimals;
import dev.millrace.records.text.IsoText;
import dev.millrace.records.text.Numbers;
import dev.millrace.records.text.TextColumn;
import dev.millrace.records.time.TimeOptions;
import dev.millrace.records.time.TimesOfDay;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneId;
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
        if ((to == ColumnType.LONG && value instanceof Long)
                || (to == ColumnType.TIMESTAMP && value instanceof Instant)
                || (to == ColumnType.BOOLEAN && value instanceof Boolean)) {
            return value;
        }
        if (to == ColumnType.DOUBLE && value instanceof Long number) {
            return number.doubleValue();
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

    /** Casts a value of a column. A decimal keeps its scale as text, and a value without a zone keeps its date and time. */
    public static @Nullable Object cast(@Nullable Object value, Field from, ColumnType to, TimeOptions times) {
        LogicalType logical = from.logicalType();
        if (to.isText()
                && value instanceof Double real
                && Double.isFinite(real)
                && logical instanceof LogicalType.Decimal decimal) {
            return decimal.text(real);
        }
        if (to == ColumnType.STRING && value instanceof Instant && logical != null) {
            Cells cell = new Cells(ColumnType.TIMESTAMP, 1);
            cell.set(0, value);
            return new CellPrinter(from, times.printer()).text(cell, 0);
        }
        if (to == ColumnType.TIMESTAMP
                && value instanceof Instant time
                && logical instanceof LogicalType.Zoneless zoneless
                && zoneless.placedIn() == null) {
            return Instant.ofEpochSecond(zoneless.secondsIn(times.zone(), time.getEpochSecond()), time.getNano());
        }
        boolean isWideDecimal = logical instanceof LogicalType.Decimal && from.type() == ColumnType.STRING;
        return cast(
                isWideDecimal && to == ColumnType.LONG && value instanceof String text ? Decimals.number(text) : value,
                to,
                times);
    }

    /**
     * Casts a cell that is not null to a column that has a logical type. A time loses what that type has no room for, and any
     * other value must fit.
     */
    static void castToLogical(Field from, Cells cells, int row, TextColumn to, CellParser parser, Cells into) {
        LogicalType type = to.field().logicalType();
        if (from.type() != ColumnType.TIMESTAMP
                || !(into.type() == ColumnType.TIMESTAMP || type instanceof LogicalType.Time)) {
            boolean isFraction = type instanceof LogicalType.Int32 && from.type() == ColumnType.DOUBLE;
            parser.parse(
                    isFraction
                            ? String.valueOf(cast(cells.get(row), ColumnType.LONG, to.times()))
                            : IsoText.text(from, cells, row),
                    into,
                    row);
            return;
        }
        ZoneId zone = to.times().zone();
        long seconds = cells.getLong(row);
        long local = from.logicalType() instanceof LogicalType.Zoneless zoneless
                ? zoneless.localSeconds(seconds)
                : seconds
                        + zone.getRules()
                                .getOffset(Instant.ofEpochSecond(seconds))
                                .getTotalSeconds();
        int nanos = cells.nanos(row)
                - cells.nanos(row) % (int) Numbers.powerOfTen(NANO_DIGITS - ColumnTypes.timePrecision(to.field()));
        long secondOfDay = Math.floorMod(local, TimesOfDay.SECONDS_PER_DAY);
        if (type instanceof LogicalType.Time) {
            TimesOfDay.set(secondOfDay * TimesOfDay.NANOS_PER_SECOND + nanos, into, row);
        } else if (type instanceof LogicalType.Date) {
            into.setTime(row, local - secondOfDay, 0);
        } else {
            into.setTime(row, type instanceof LogicalType.Zoneless ? local : from.secondsIn(zone, seconds), nanos);
        }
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
