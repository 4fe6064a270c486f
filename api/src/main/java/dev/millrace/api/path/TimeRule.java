package dev.millrace.api.path;

import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;

/**
 * How an event's time is chosen and rounded for a {@link PathTemplate}.
 *
 * @param useClock whether to take the clock even if the event has a {@code timestamp} header
 * @param roundUnit seconds, minutes or hours
 * @param roundValue the time is rounded down to a multiple of this many units
 */
public record TimeRule(ZoneId zone, boolean useClock, ChronoUnit roundUnit, int roundValue) {
    /** Returns the rule that uses each event's own time, unrounded, in the default zone of the process. */
    public static TimeRule local() {
        return new TimeRule(ZoneId.systemDefault(), false, ChronoUnit.SECONDS, 1);
    }

    /** Rounds down on the zone's wall clock, within the minute, hour or day. */
    ZonedDateTime round(long millis) {
        ZonedDateTime time = Instant.ofEpochMilli(millis).atZone(zone).truncatedTo(roundUnit);
        ChronoField field = switch (roundUnit) {
            case HOURS -> ChronoField.HOUR_OF_DAY;
            case MINUTES -> ChronoField.MINUTE_OF_HOUR;
            default -> ChronoField.SECOND_OF_MINUTE;
        };
        return time.with(field, time.get(field) - time.get(field) % roundValue);
    }
}
