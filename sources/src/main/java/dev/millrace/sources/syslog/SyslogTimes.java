package dev.millrace.sources.syslog;

import java.text.ParsePosition;
import java.text.SimpleDateFormat;
import java.time.Clock;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.temporal.TemporalAccessor;
import java.util.Date;
import java.util.Locale;
import java.util.Optional;
import java.util.TimeZone;
import java.util.stream.IntStream;

/** Reads the times of syslog messages. One that cannot be read is left out. */
record SyslogTimes(ZoneId zone, Clock clock) {
    private static final String MONTHS = "JanFebMarAprMayJunJulAugSepOctNovDec";

    /** An RFC 5424 time, or an RFC 3164 one such as {@code Mar  5 07:08:09}. */
    Optional<Long> parse(String text) {
        try {
            if (Character.isDigit(text.charAt(0))) {
                TemporalAccessor time =
                        DateTimeFormatter.ISO_DATE_TIME.parseBest(text, OffsetDateTime::from, LocalDateTime::from);
                return Optional.of(
                        time instanceof LocalDateTime local
                                ? millis(local)
                                : Instant.from(time).toEpochMilli());
            }
            int month = MONTHS.indexOf(text.substring(0, 3));
            int clockAt = text.length() - "HH:mm:ss".length();
            return month % 3 != 0
                    ? Optional.empty()
                    : withYear(
                            MonthDay.of(
                                    month / 3 + 1,
                                    Integer.parseInt(text.substring(3, clockAt).strip())),
                            LocalTime.parse(text.substring(clockAt)));
        } catch (DateTimeException e) {
            return Optional.empty();
        }
    }

    /**
     * Completes a time without a year. It chooses the latest year that puts the time at most a month ahead, which
     * allows for a sender's fast clock.
     */
    Optional<Long> withYear(MonthDay day, LocalTime time) {
        LocalDateTime limit = LocalDateTime.ofInstant(clock.instant(), zone).plusMonths(1);
        return IntStream.iterate(limit.getYear(), year -> year - 1)
                .filter(day::isValidYear)
                .mapToObj(year -> day.atYear(year).atTime(time))
                .filter(candidate -> !candidate.isAfter(limit))
                .findFirst()
                .map(this::millis);
    }

    /** A time in a user's own format, which may lack the year. */
    Optional<Long> parse(String text, String pattern) {
        SimpleDateFormat format = new SimpleDateFormat(pattern, Locale.ENGLISH);
        format.setTimeZone(TimeZone.getTimeZone(zone));
        Optional<Instant> time =
                Optional.ofNullable(format.parse(text, new ParsePosition(0))).map(Date::toInstant);
        if (pattern.contains("y")) {
            return time.map(Instant::toEpochMilli);
        }
        return time.map(instant -> instant.atZone(zone))
                .flatMap(local -> withYear(MonthDay.from(local), local.toLocalTime()));
    }

    private long millis(LocalDateTime time) {
        return time.atZone(zone).toInstant().toEpochMilli();
    }
}
