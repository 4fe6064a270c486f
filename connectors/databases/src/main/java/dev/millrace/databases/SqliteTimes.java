package dev.millrace.databases;

import dev.millrace.api.config.Settings;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import java.util.Locale;
import java.util.Optional;

/**
 * Converts dates and times, for which SQLite has no types. They are ISO 8601 texts, or whole numbers since the epoch.
 *
 * @param unit the unit of such numbers, if the config names one. Times are then written as numbers too
 */
record SqliteTimes(Optional<ChronoUnit> unit) {
    /** The driver's own property for the unit. */
    private static final String PRECISION = "date_precision";
    /** A smaller number could be seconds, or milliseconds within about three years of 1970. */
    private static final long SURELY_MILLIS = 100_000_000_000L;

    private static final DateTimeFormatter WRITTEN =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS", Locale.ROOT);

    static SqliteTimes of(Settings options) {
        return new SqliteTimes(
                Optional.ofNullable(options.textMap(Session.PROPERTIES).get(PRECISION))
                        .map(name -> name.equalsIgnoreCase("seconds") ? ChronoUnit.SECONDS : ChronoUnit.MILLIS));
    }

    /** Reads a stored value that is not null as a {@link SourceColumn.SpeltTime}, or else as a {@link SourceColumn.Misfit}. */
    Object read(Object stored, boolean isDate) {
        String text = stored.toString();
        try {
            if (!(stored instanceof Long number)) {
                return new SourceColumn.SpeltTime(text, parse(text, isDate));
            }
            if (unit.isEmpty() && number > -SURELY_MILLIS && number < SURELY_MILLIS) {
                return new SourceColumn.Misfit(
                        text, "could be seconds or milliseconds, unless options has a " + PRECISION);
            }
            return new SourceColumn.SpeltTime(text, Instant.EPOCH.plus(number, unit.orElse(ChronoUnit.MILLIS)));
        } catch (DateTimeException | ArithmeticException e) {
            return new SourceColumn.Misfit(
                    text, isDate ? "is not a date" : "is not a time in ISO 8601, to the microsecond");
        }
    }

    private static Temporal parse(String text, boolean isDate) {
        String iso = text.replaceFirst(" ", "T").replace(" ", "");
        Temporal time = iso.indexOf('T') < 0
                ? LocalDate.parse(iso).atStartOfDay()
                : (Temporal) DateTimeFormatter.ISO_DATE_TIME.parseBest(iso, OffsetDateTime::from, LocalDateTime::from);
        LocalDateTime local = LocalDateTime.from(time);
        if (isDate
                ? !local.toLocalTime().equals(LocalTime.MIDNIGHT)
                : !local.equals(local.truncatedTo(ChronoUnit.MICROS))) {
            throw new DateTimeException("the value is finer than its type");
        }
        return isDate ? local.toLocalDate() : time instanceof OffsetDateTime zoned ? zoned.toInstant() : local;
    }

    /** Returns what to store in a column of dates or times. SQLite's own functions read the texts, and they sort in order. */
    Object write(Instant time, ZoneId zone, boolean isDate) {
        if (unit.isPresent()) {
            return unit.get() == ChronoUnit.SECONDS ? time.getEpochSecond() : time.toEpochMilli();
        }
        LocalDateTime local = LocalDateTime.ofInstant(time, zone);
        return isDate ? local.toLocalDate().toString() : WRITTEN.format(local);
    }
}
