package dev.millrace.records.liquid;

import dev.millrace.records.time.TimeFormat;
import dev.millrace.records.time.TimeParser;
import dev.millrace.records.time.TimePrinter;
import dev.millrace.records.time.Zones;
import java.math.BigInteger;
import java.time.Clock;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The {@code date} filter. It reads the common spellings that Ruby's {@code Time.parse} reads. A date alone is midnight, and
 * a time is written in the zone that it names, or else in the clock's.
 */
final class Dates {
    private static final Pattern DIRECTIVE = Pattern.compile("%[-0_^#]*+\\d*+:*+[EO]?[a-zA-Z%]");
    /** A zone counts only after a time of day, since the end of a date can look like an offset. */
    private static final Pattern ZONE = Pattern.compile(
            "(?::\\d\\d|t\\d{6})(?:[.,]\\d++)?+(?: ?[ap]m)?+( ?+(?:(?:gmt|utc)?[-+]\\d\\d?(?::?\\d\\d)?|[a-z]{1,4}))(?: \\d{4})?$");

    private static final List<String> DAYS = List.of(
            "%Y-%m-%d",
            "%Y/%m/%d",
            "%Y.%m.%d",
            "%d-%m-%Y",
            "%d/%m/%Y",
            "%d.%m.%Y",
            "%b %d %Y",
            "%d %b %Y",
            "%d-%b-%Y",
            "%Y-%b-%d",
            "%b %Y",
            "%Y/%m",
            "%b %d",
            "%d %b");
    private static final List<String> TIMES = List.of("%H:%M:%S.%N", "%H:%M", "%I:%M:%S.%N %p", "%I:%M %p", "%I %p");
    private static final List<String> OTHERS = List.of("%Y%m%dt%H%M%S.%N", "%b %d %H:%M:%S %Y");

    private static final List<String> FORMATS = Stream.concat(
                    Stream.of(DAYS, TIMES, OTHERS).flatMap(List::stream),
                    DAYS.stream().flatMap(day -> TIMES.stream().map(time -> day + " " + time)))
            .toList();

    private Dates() {}

    static @Nullable Object format(@Nullable Object input, String format, Clock clock) {
        boolean mayBeTime = input instanceof BigInteger || (input instanceof String text && !text.isEmpty());
        if (!mayBeTime || format.isEmpty()) {
            return input;
        }
        ZonedDateTime time = read(Values.text(input).toLowerCase(Locale.ROOT), input instanceof BigInteger, clock)
                .orElseThrow(() -> new IllegalArgumentException(
                        "the filter date cannot read this time; write one such as 2024-03-05 20:00:00 +0900"));
        return DIRECTIVE.matcher(format).replaceAll(each -> Matcher.quoteReplacement(print(each.group(), time)));
    }

    private static String print(String directive, ZonedDateTime time) {
        if (directive.endsWith("Z") && time.getZone() instanceof ZoneOffset) {
            return "";
        }
        try {
            return new TimePrinter(TimeFormat.of(directive), time.getZone()).print(time.toInstant());
        } catch (IllegalArgumentException unknownDirective) {
            return directive;
        }
    }

    private static Optional<ZonedDateTime> read(String text, boolean isNumber, Clock clock) {
        if (text.equals("now") || text.equals("today")) {
            return Optional.of(ZonedDateTime.now(clock));
        }
        if (isNumber || text.matches("\\d+")) {
            return parse(text, List.of("%s"), clock).map(time -> time.atZone(clock.getZone()));
        }
        String plain = text.strip()
                .replaceFirst("^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +", "")
                .replaceFirst("(?<=\\d)(st|nd|rd|th)\\b", "")
                .replaceAll(",? +", " ")
                .replaceFirst("(?<=\\d)t(?=\\d\\d?:)", " ");
        Matcher named = ZONE.matcher(plain);
        if (!named.find()) {
            return parse(plain, FORMATS, clock).map(time -> time.atZone(clock.getZone()));
        }
        String name = named.group(1).strip().toUpperCase(Locale.ROOT);
        String local = plain.substring(0, named.start(1)) + plain.substring(named.end(1));
        return Zones.find(name)
                .flatMap(zone -> parse(local, FORMATS, clock.withZone(zone.normalized()))
                        .map(time -> time.atZone(displayZone(name, zone, time, clock.getZone()))));
    }

    /** An offset has no name for {@code %Z}, unless it is UTC by name or the local zone has that offset at the time. */
    private static ZoneId displayZone(String name, ZoneId zone, Instant time, ZoneId local) {
        if (name.matches("Z|UTC|-00(:?00)?")) {
            return ZoneId.of("UTC");
        }
        ZoneOffset offset = zone.getRules().getOffset(time);
        return local.getRules().getOffset(time).equals(offset) ? local : offset;
    }

    private static Optional<Instant> parse(String text, List<String> formats, Clock clock) {
        return TimeParser.parseAny(text, formats, clock.getZone(), LocalDate.now(clock));
    }
}
