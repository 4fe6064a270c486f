package dev.millrace.records.text;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.Bytes;
import java.math.BigDecimal;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Parses and prints numbers. Common values need no allocation, and the rest are left to the JDK. */
public final class Numbers {
    private static final int MAX_SAFE_DIGITS = 18;
    /** A whole number of this many digits is exact as a double, so one division by a power of ten rounds correctly. */
    private static final int MAX_EXACT_DIGITS = 15;

    private static final long[] POWERS = LongStream.iterate(1, power -> power * 10)
            .limit(MAX_SAFE_DIGITS + 1)
            .toArray();
    /** The digits of 00 to 99. */
    private static final byte[] PAIRS = IntStream.range(100, 200)
            .mapToObj(number -> Integer.toString(number).substring(1))
            .collect(Collectors.joining())
            .getBytes(US_ASCII);

    /** Java writes a double in this range without an exponent. */
    private static final double MIN_PLAIN = 1e-3;

    private static final double MAX_PLAIN = 1e7;
    private static final int MAX_PLAIN_DECIMALS = 8;

    /** The time to compare a number exactly grows with the square of its length. */
    private static final int MAX_NUMBER_LENGTH = 1000;

    private static final Pattern WHOLE = Pattern.compile("[-+]?\\d{1,40}(\\.\\d{0,40})?([eE][-+]?\\d{1,2})?");

    private Numbers() {}

    /**
     * Reads a whole number, also if it is written as {@code 12.0} or {@code 1e3}.
     *
     * @throws BadValue if it is none, or needs more than 64 bits
     */
    public static long parseLong(byte[] data, int from, int to) {
        int first = from < to && data[from] == '-' ? from + 1 : from;
        long value = 0;
        int at = first;
        for (; at < to && data[at] >= '0' && data[at] <= '9'; at++) {
            value = value * 10 + data[at] - '0';
        }
        if (at == to && at > first && at - first <= MAX_SAFE_DIGITS) {
            return first > from ? -value : value;
        }
        String text = new String(data, from, to - from, UTF_8);
        if (!WHOLE.matcher(text).matches()) {
            throw BadValue.of(text, "is not a whole number");
        }
        try {
            return new BigDecimal(text).longValueExact();
        } catch (ArithmeticException e) {
            throw BadValue.of(text, "is not a whole number of 64 bits");
        }
    }

    /**
     * Reads a double as Java does, except that a unit such as the d of {@code 3d} is a mistake.
     *
     * @throws BadValue if it is none
     */
    public static double parseDouble(byte[] data, int from, int to) {
        int first = from < to && data[from] == '-' ? from + 1 : from;
        long digits = 0;
        int point = -1;
        int at = first;
        for (; at < to; at++) {
            if (data[at] >= '0' && data[at] <= '9') {
                digits = digits * 10 + data[at] - '0';
            } else if (data[at] == '.' && point < 0) {
                point = at;
            } else {
                break;
            }
        }
        int count = at - first - (point < 0 ? 0 : 1);
        if (at == to && count > 0 && count <= MAX_EXACT_DIGITS) {
            double value = (double) digits / POWERS[point < 0 ? 0 : to - point - 1];
            return first > from ? -value : value;
        }
        String text = new String(data, from, to - from, UTF_8);
        try {
            double value = Double.parseDouble(text);
            if (Double.isFinite(value) ? !Character.isLetter(data[to - 1]) : Character.isLetter(data[to - 1])) {
                return value;
            }
        } catch (NumberFormatException e) {
            throw BadValue.of(text, "is not a number");
        }
        throw BadValue.of(text, "is not a number that a double can hold");
    }

    /** Returns ten to a power from 0 to 18. */
    public static long powerOfTen(int exponent) {
        return POWERS[exponent];
    }

    /** Returns the double that has a float's decimal digits: 0.1, and not 0.10000000149. */
    public static double widen(float value) {
        float size = Math.abs(value);
        for (int decimals = 0; size >= MIN_PLAIN && size < MAX_PLAIN && decimals <= MAX_PLAIN_DECIMALS; decimals++) {
            double candidate = Math.rint((double) value * POWERS[decimals]) / POWERS[decimals];
            if ((float) candidate == value) {
                return candidate;
            }
        }
        double widened = Double.parseDouble(Float.toString(value));
        // Rounding twice can miss the float, and the digits of the largest float are above it.
        boolean isSafe = (float) widened == value && Math.abs(widened) <= Float.MAX_VALUE;
        return isSafe ? widened : value;
    }

    /**
     * Returns the nearest float.
     *
     * @throws BadValue if the number is too large for one
     */
    public static float narrow(double value) {
        if (Float.isInfinite((float) value) && Double.isFinite(value)) {
            throw BadValue.of(value, "is too large for a float");
        }
        return (float) value;
    }

    /**
     * Returns a number that must fit 32 bits.
     *
     * @throws BadValue if it does not
     */
    public static int toInt(long value) {
        if (value != (int) value) {
            throw BadValue.of(value, "is not a whole number of 32 bits");
        }
        return (int) value;
    }

    public static void writeLong(long value, Bytes out) {
        writePadded(value, 1, (byte) '0', out);
    }

    /** Writes a number, padded on the left to at least {@code width} characters. */
    public static void writePadded(long value, int width, byte pad, Bytes out) {
        if (width == 2 && pad == '0' && value >= 0 && value < 100) {
            int at = out.extend(2);
            writePair((int) value, out.data(), at);
        } else {
            writeAny(value, width, pad, out);
        }
    }

    /** Writes a number below 100 as two digits at the given index. */
    public static void writePair(int pair, byte[] data, int at) {
        data[at] = PAIRS[2 * pair];
        data[at + 1] = PAIRS[2 * pair + 1];
    }

    private static void writeAny(long value, int width, byte pad, Bytes out) {
        if (value == Long.MIN_VALUE) {
            out.write(Long.toString(value));
            return;
        }
        if (value < 0) {
            out.write('-');
        }
        long rest = Math.abs(value);
        int length = width;
        while (length < POWERS.length && rest >= POWERS[length]) {
            length++;
        }
        int start = out.extend(length);
        byte[] data = out.data();
        int at = start + length;
        for (; rest >= 100; rest /= 100) {
            at -= 2;
            writePair((int) (rest % 100), data, at);
        }
        data[--at] = PAIRS[2 * (int) rest + 1];
        if (rest >= 10) {
            data[--at] = PAIRS[2 * (int) rest];
        }
        while (at > start) {
            data[--at] = pad;
        }
    }

    /** Writes what {@link Double#toString} gives. */
    public static void writeDouble(double value, Bytes out) {
        double size = Math.abs(value);
        for (int decimals = 1; size >= MIN_PLAIN && size < MAX_PLAIN && decimals <= MAX_PLAIN_DECIMALS; decimals++) {
            long digits = (long) Math.rint(size * POWERS[decimals]);
            if ((double) digits / POWERS[decimals] == size) {
                if (value < 0) {
                    out.write('-');
                }
                long whole = (long) size;
                writeLong(whole, out);
                out.write('.');
                writePadded(digits - whole * POWERS[decimals], decimals, (byte) '0', out);
                return;
            }
        }
        out.write(Double.toString(value));
    }

    /** Whether a double keeps every digit of a number that is valid in JSON. */
    public static boolean fitsDouble(byte[] data, int from, int to) {
        boolean isShort = to - from <= MAX_EXACT_DIGITS
                && ByteSearch.find(data, from, to, (byte) 'e', (byte) 'E', (byte) 'E') == to;
        return isShort || (to - from <= MAX_NUMBER_LENGTH && fitsDouble(new String(data, from, to - from, US_ASCII)));
    }

    /** Whether a double keeps every digit of a decimal number. */
    public static boolean fitsDouble(String decimal) {
        try {
            double value = Double.parseDouble(decimal);
            return Double.isFinite(value) && new BigDecimal(decimal).compareTo(BigDecimal.valueOf(value)) == 0;
        } catch (NumberFormatException e) {
            return false;
        }
    }
}
