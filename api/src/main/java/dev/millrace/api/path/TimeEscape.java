package dev.millrace.api.path;

import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An escape such as {@code %Y}.
 *
 * @param unit the expanded text can change only at a boundary of this unit
 */
record TimeEscape(ChronoUnit unit, Function<ZonedDateTime, String> format) {
    /** Returns null for a letter that is not a time escape, and for {@code %t}, which is never rounded. */
    static @Nullable TimeEscape of(char letter) {
        return switch (letter) {
            case 'Y' -> digits(ChronoUnit.DAYS, ChronoField.YEAR, 4);
            case 'y' -> pattern(ChronoUnit.DAYS, "yy");
            case 'm' -> digits(ChronoUnit.DAYS, ChronoField.MONTH_OF_YEAR, 2);
            case 'n' -> digits(ChronoUnit.DAYS, ChronoField.MONTH_OF_YEAR, 1);
            case 'b' -> pattern(ChronoUnit.DAYS, "MMM");
            case 'B' -> pattern(ChronoUnit.DAYS, "MMMM");
            case 'd' -> digits(ChronoUnit.DAYS, ChronoField.DAY_OF_MONTH, 2);
            case 'e' -> digits(ChronoUnit.DAYS, ChronoField.DAY_OF_MONTH, 1);
            case 'j' -> digits(ChronoUnit.DAYS, ChronoField.DAY_OF_YEAR, 3);
            case 'a' -> pattern(ChronoUnit.DAYS, "EEE");
            case 'A' -> pattern(ChronoUnit.DAYS, "EEEE");
            case 'D' -> pattern(ChronoUnit.DAYS, "MM/dd/yy");
            case 'H' -> digits(ChronoUnit.HOURS, ChronoField.HOUR_OF_DAY, 2);
            case 'k' -> digits(ChronoUnit.HOURS, ChronoField.HOUR_OF_DAY, 1);
            case 'I' -> digits(ChronoUnit.HOURS, ChronoField.CLOCK_HOUR_OF_AMPM, 2);
            case 'l' -> digits(ChronoUnit.HOURS, ChronoField.CLOCK_HOUR_OF_AMPM, 1);
            case 'p' -> pattern(ChronoUnit.HOURS, "a");
            case 'z' -> pattern(ChronoUnit.HOURS, "Z");
            case 'M' -> digits(ChronoUnit.MINUTES, ChronoField.MINUTE_OF_HOUR, 2);
            case 'S' -> digits(ChronoUnit.SECONDS, ChronoField.SECOND_OF_MINUTE, 2);
            case 's' -> new TimeEscape(ChronoUnit.SECONDS, time -> Long.toString(time.toEpochSecond()));
            case 'c' -> pattern(ChronoUnit.SECONDS, "EEE MMM d HH:mm:ss yyyy");
            default -> null;
        };
    }

    private static TimeEscape digits(ChronoUnit unit, ChronoField field, int width) {
        return new TimeEscape(unit, time -> {
            String digits = Integer.toString(time.get(field));
            return "0".repeat(Math.max(0, width - digits.length())) + digits;
        });
    }

    private static TimeEscape pattern(ChronoUnit unit, String pattern) {
        return new TimeEscape(unit, DateTimeFormatter.ofPattern(pattern)::format);
    }
}
