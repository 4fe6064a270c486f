package dev.millrace.records.time;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.Bytes;
import dev.millrace.api.page.Cells;
import dev.millrace.records.text.Numbers;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Converts between the nanoseconds since midnight and the text in which cells hold a time of day. */
public final class TimesOfDay {
    public static final long NANOS_PER_SECOND = 1_000_000_000;
    public static final int SECONDS_PER_DAY = 86_400;
    public static final int NANO_DIGITS = 9;

    private static final int DIGITS_PER_GROUP = 3;
    private static final Pattern TEXT = Pattern.compile("(\\d\\d?):([0-5]\\d)(?::([0-5]\\d)(?:\\.(\\d{1,9}))?)?");

    private TimesOfDay() {}

    /**
     * Reads {@code 7:08}, {@code 07:08:09} or {@code 07:08:09.5}. The latest time is {@code 24:00:00}, as in PostgreSQL.
     *
     * @throws BadValue if the text is no time of day
     */
    public static long parse(byte[] data, int from, int to) {
        String text = new String(data, from, to - from, UTF_8);
        Matcher time = TEXT.matcher(text);
        if (time.matches()) {
            long seconds = (number(time.group(1)) * 60 + number(time.group(2))) * 60 + number(time.group(3));
            String fraction = Objects.requireNonNullElse(time.group(4), "0");
            long nanos =
                    seconds * NANOS_PER_SECOND + number(fraction) * Numbers.powerOfTen(NANO_DIGITS - fraction.length());
            if (nanos <= SECONDS_PER_DAY * NANOS_PER_SECOND) {
                return nanos;
            }
        }
        throw BadValue.of(text, "is not a time of day such as 07:08:09; load the column as a string");
    }

    private static long number(@Nullable String digits) {
        return digits == null ? 0 : Long.parseLong(digits);
    }

    /** Sets a cell. The fraction gets 0, 3, 6 or 9 digits. */
    public static void set(long nanos, Cells cells, int row) {
        if (nanos < 0 || nanos > SECONDS_PER_DAY * NANOS_PER_SECOND) {
            throw new BadValue("the time of day is not within a day");
        }
        Bytes out = cells.texts();
        int start = out.size();
        long seconds = nanos / NANOS_PER_SECOND;
        Numbers.writePadded(seconds / 3600, 2, (byte) '0', out);
        out.write(':');
        Numbers.writePadded(seconds / 60 % 60, 2, (byte) '0', out);
        out.write(':');
        Numbers.writePadded(seconds % 60, 2, (byte) '0', out);
        long fraction = nanos % NANOS_PER_SECOND;
        if (fraction > 0) {
            int digits = NANO_DIGITS;
            for (; fraction % 1000 == 0; fraction /= 1000) {
                digits -= DIGITS_PER_GROUP;
            }
            out.write('.');
            Numbers.writePadded(fraction, digits, (byte) '0', out);
        }
        cells.endText(row, start);
    }
}
