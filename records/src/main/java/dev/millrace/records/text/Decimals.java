package dev.millrace.records.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.Bytes;
import dev.millrace.api.page.Cells;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.LogicalType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.regex.Pattern;

/** Converts decimals between their text, their cells and their unscaled value, which is the digits as a whole number. */
public final class Decimals {
    /** Stands for an unscaled value that the quick conversions cannot give. */
    private static final long NONE = Long.MIN_VALUE;

    /** The bounds keep a hostile exponent from making a number of a billion digits. */
    private static final Pattern NUMBER =
            Pattern.compile("[-+]?(\\d{1,1000}\\.?\\d{0,1000}|\\.\\d{1,1000})([eE][-+]?\\d{1,3})?");

    private Decimals() {}

    /**
     * Parses a number into a cell.
     *
     * @throws BadValue if the type does not hold all of its digits
     */
    public static void parse(LogicalType.Decimal type, byte[] data, int from, int to, Cells cells, int row) {
        long unscaled = quickUnscaled(type, data, from, to);
        if (unscaled != NONE) {
            set(type, unscaled, cells, row);
        } else if (type.precision() == 0) {
            cells.set(row, number(new String(data, from, to - from, UTF_8)).toPlainString());
        } else {
            set(type, unscaled(type, new String(data, from, to - from, UTF_8)), cells, row);
        }
    }

    public static void set(LogicalType.Decimal type, long unscaled, Cells cells, int row) {
        switch (cells.type()) {
            case LONG -> cells.setLong(row, unscaled);
            case DOUBLE -> cells.setDouble(row, (double) unscaled / Numbers.powerOfTen(type.scale()));
            default -> {
                int start = cells.texts().size();
                write(unscaled, type.scale(), cells.texts());
                cells.endText(row, start);
            }
        }
    }

    public static void set(LogicalType.Decimal type, BigInteger unscaled, Cells cells, int row) {
        if (cells.type() == ColumnType.STRING) {
            cells.set(row, new BigDecimal(unscaled, type.scale()).toPlainString());
        } else if (unscaled.bitLength() < Long.SIZE) {
            set(type, unscaled.longValue(), cells, row);
        } else {
            throw misfit(type, new BigDecimal(unscaled, type.scale()));
        }
    }

    /**
     * Returns the unscaled value of a cell, for a type of at most 18 digits.
     *
     * @throws BadValue if the type does not hold it
     */
    public static long unscaledLong(LogicalType.Decimal type, Cells cells, int row) {
        long unscaled = quickUnscaled(type, cells, row);
        return unscaled != NONE ? unscaled : unscaled(type, cells, row).longValueExact();
    }

    /** Works like {@link #unscaledLong}, for any precision but 0. */
    public static BigInteger unscaled(LogicalType.Decimal type, Cells cells, int row) {
        long unscaled = quickUnscaled(type, cells, row);
        return unscaled != NONE ? BigInteger.valueOf(unscaled) : unscaled(type, String.valueOf(cells.get(row)));
    }

    /** Writes a decimal that is held as a double, padded to its scale. */
    public static void print(LogicalType.Decimal type, double value, Bytes out) {
        long unscaled = quickUnscaled(type, value);
        if (unscaled != NONE) {
            write(unscaled, type.scale(), out);
        } else {
            out.write(type.text(value));
        }
    }

    private static void write(long unscaled, int scale, Bytes out) {
        if (scale == 0 || scale > LogicalType.Decimal.LONG_DIGITS || unscaled == NONE) {
            out.write(BigDecimal.valueOf(unscaled, scale).toPlainString());
            return;
        }
        if (unscaled < 0) {
            out.write('-');
        }
        Numbers.writeLong(Math.abs(unscaled) / Numbers.powerOfTen(scale), out);
        out.write('.');
        Numbers.writePadded(Math.abs(unscaled) % Numbers.powerOfTen(scale), scale, (byte) '0', out);
    }

    private static long quickUnscaled(LogicalType.Decimal type, Cells cells, int row) {
        return switch (cells.type()) {
            case LONG -> type.scale() == 0 ? withinPrecision(type, cells.getLong(row)) : NONE;
            case DOUBLE -> quickUnscaled(type, cells.getDouble(row));
            default -> quickUnscaled(type, cells.data(), cells.start(row), cells.start(row) + cells.length(row));
        };
    }

    private static long quickUnscaled(LogicalType.Decimal type, double value) {
        if (type.precision() > LogicalType.Decimal.DOUBLE_DIGITS) {
            return NONE;
        }
        double power = (double) Numbers.powerOfTen(type.scale());
        double unscaled = Math.rint(value * power);
        return unscaled / power == value ? withinPrecision(type, (long) unscaled) : NONE;
    }

    /** Reads a plain number that has at most 18 digits once it is padded to the scale. */
    private static long quickUnscaled(LogicalType.Decimal type, byte[] data, int from, int to) {
        int first = from < to && data[from] == '-' ? from + 1 : from;
        long digits = 0;
        int point = -1;
        for (int at = first; at < to; at++) {
            if (data[at] >= '0' && data[at] <= '9') {
                digits = digits * 10 + data[at] - '0';
            } else if (data[at] == '.' && point < 0) {
                point = at;
            } else {
                return NONE;
            }
        }
        int count = to - first - (point < 0 ? 0 : 1);
        int padding = type.scale() - (point < 0 ? 0 : to - point - 1);
        if (count == 0 || padding < 0 || count + padding > LogicalType.Decimal.LONG_DIGITS) {
            return NONE;
        }
        return withinPrecision(type, (first > from ? -digits : digits) * Numbers.powerOfTen(padding));
    }

    private static long withinPrecision(LogicalType.Decimal type, long unscaled) {
        long limit = Numbers.powerOfTen(Math.min(type.precision(), LogicalType.Decimal.LONG_DIGITS));
        return unscaled > -limit && unscaled < limit ? unscaled : NONE;
    }

    private static BigInteger unscaled(LogicalType.Decimal type, String text) {
        BigDecimal number = number(text);
        if (number.stripTrailingZeros().scale() > type.scale()) {
            throw BadValue.of(text, "has more digits after the point than a " + type + " holds");
        }
        if (number.setScale(type.scale()).precision() > type.precision()) {
            throw misfit(type, text);
        }
        return number.setScale(type.scale()).unscaledValue();
    }

    /**
     * Reads a number of any precision.
     *
     * @throws BadValue if it is none
     */
    public static BigDecimal number(String text) {
        if (!NUMBER.matcher(text).matches()) {
            throw BadValue.of(text, "is not a decimal number");
        }
        return new BigDecimal(text);
    }

    private static BadValue misfit(LogicalType.Decimal type, Object value) {
        return BadValue.of(value, "has more digits than a " + type + " holds");
    }
}
