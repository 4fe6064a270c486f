package dev.millrace.agent.interceptor;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.TemporalAccessor;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** Reads the time of an event from text, as epoch milliseconds. */
record EventTimes(Optional<DateTimeFormatter> pattern, ZoneId zone) {
    /** Smaller numbers count as seconds. As seconds this one is in the year 5138, and as milliseconds in 1973. */
    private static final BigDecimal FIRST_MILLIS = new BigDecimal("1e11");

    private static final BigDecimal FIRST_MICROS = FIRST_MILLIS.movePointRight(3);
    private static final Pattern NUMBER = Pattern.compile("\\d{9,19}(\\.\\d{1,9})?");
    private static final DateTimeFormatter ISO = new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .append(DateTimeFormatter.ISO_LOCAL_DATE)
            .appendPattern("[['T'][' ']")
            .append(DateTimeFormatter.ISO_LOCAL_TIME)
            .appendPattern("[' '][XXX][XX][X]]")
            .toFormatter(Locale.ROOT);

    /** Returns nothing if the text is not a time. */
    Optional<Long> parse(String text) {
        if (pattern.isEmpty() && NUMBER.matcher(text).matches()) {
            BigDecimal time = new BigDecimal(text);
            time = time.compareTo(FIRST_MILLIS) < 0 ? time.movePointRight(3) : time;
            while (time.compareTo(FIRST_MICROS) >= 0) {
                time = time.movePointLeft(3);
            }
            return Optional.of(time.longValue());
        }
        try {
            TemporalAccessor time =
                    pattern.orElse(ISO).parseBest(text, ZonedDateTime::from, LocalDateTime::from, LocalDate::from);
            if (time instanceof LocalDate day) {
                time = day.atStartOfDay();
            }
            return Optional.of(Instant.from(time instanceof LocalDateTime local ? local.atZone(zone) : time)
                    .toEpochMilli());
        } catch (DateTimeException | ArithmeticException notATime) {
            return Optional.empty();
        }
    }
}
