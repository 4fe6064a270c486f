package dev.millrace.api.path;

import dev.millrace.api.HeaderValues;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Clock;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.IntUnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A compiled text with Flume's percent escapes, such as {@code logs/%{host}/%Y-%m-%d}. It splits a batch into runs of
 * events that expand to the same text. It caches the time range in which an expansion is valid, so most events cost
 * only a comparison.
 *
 * <p>The text holds header values as they are: a caller that makes a path of it must confine that path. Not thread-safe.
 */
public final class PathTemplate {
    private static final Pattern ESCAPE = Pattern.compile("%(?:\\{([\\w.-]+)}|\\[(\\w+)]|([\\w%]))");

    /** The header that holds an event's time, in epoch milliseconds. */
    public static final String TIMESTAMP = "timestamp";

    /** A timestamp outside the years 1 to 9999 is treated as missing. */
    private static final long EARLIEST = -62_135_596_800_000L;

    private static final long LATEST = 253_402_300_799_999L;

    /** A numbered span of time in which the text stays the same. */
    private record TimeRange(int number, long until) {}

    private record HeaderPart(int index, String name) {}

    private record TimePart(int index, TimeEscape escape) {}

    private final TimeRule rule;
    private final Clock clock;
    private final List<String> parts = new ArrayList<>();
    private final List<HeaderPart> headerParts = new ArrayList<>();
    private final List<TimePart> timeParts = new ArrayList<>();
    private final List<Integer> millisParts = new ArrayList<>();
    private final HeaderValues[] headers;
    private final long unitMillis;
    private long validFrom = Long.MAX_VALUE;
    private long validUntil = Long.MIN_VALUE;
    private String text;

    /** Compiles a template that passed {@link #check}. */
    public PathTemplate(String template, TimeRule rule, Clock clock) {
        this.rule = rule;
        this.clock = clock;
        Matcher escape = ESCAPE.matcher(template);
        int literalFrom = 0;
        while (escape.find()) {
            parts.add(template.substring(literalFrom, escape.start()));
            parts.add(compile(escape, parts.size()));
            literalFrom = escape.end();
        }
        parts.add(template.substring(literalFrom));
        headers = new HeaderValues[headerParts.size()];
        text = String.join("", parts);
        long finest = timeParts.stream()
                .mapToLong(part -> part.escape().unit().getDuration().toMillis())
                .min()
                .orElse(0);
        if (!millisParts.isEmpty()) {
            unitMillis = 1;
        } else if (finest > 0 && (rule.roundValue() > 1 || rule.roundUnit() != ChronoUnit.SECONDS)) {
            unitMillis = rule.roundUnit().getDuration().toMillis();
        } else {
            unitMillis = finest;
        }
    }

    /**
     * Validates a template and returns it.
     *
     * @throws IllegalArgumentException if it has an unknown {@code %[name]}
     */
    public static String check(String template) {
        for (Matcher escape = ESCAPE.matcher(template); escape.find(); ) {
            if (escape.group(2) != null && !escape.group(2).matches("(?i)localhost|ip|fqdn")) {
                throw new IllegalArgumentException("write %[localhost], %[IP] or %[FQDN] instead of " + escape.group());
            }
        }
        return template;
    }

    /** Returns the number of characters before the first escape of a template. */
    public static int literalLength(String template) {
        Matcher escape = ESCAPE.matcher(template);
        return escape.find() ? escape.start() : template.length();
    }

    /** Returns the names of the headers that a template refers to. */
    public static List<String> headersIn(String template) {
        return ESCAPE.matcher(template)
                .results()
                .map(escape -> escape.group(1))
                .filter(Objects::nonNull)
                .distinct()
                .toList();
    }

    /** Returns the index after the last time escape of a template, or 0 if it has none. */
    public static int timeLength(String template) {
        return ESCAPE.matcher(template)
                .results()
                .filter(escape ->
                        escape.group(3) != null && TimeEscape.of(escape.group(3).charAt(0)) != null)
                .mapToInt(MatchResult::end)
                .max()
                .orElse(0);
    }

    /**
     * Returns an event's time, or {@link HeaderValues#NO_NUMBER} if it has none and its arrival time is used instead.
     */
    public long eventTime(TemplateValues events, int event) {
        return rule.useClock() ? clock.millis() : timeOf(events.header(TIMESTAMP), event, HeaderValues.NO_NUMBER);
    }

    /**
     * Returns the first time at which the selected text changes, and selects the new text. The template must have a
     * time escape.
     */
    public long end() {
        String last = text;
        while (text.equals(last)) {
            moveTo(validUntil);
            text = String.join("", parts);
        }
        return validFrom;
    }

    /** Expands the template for one event. {@link #text()} returns the result. */
    public void select(TemplateValues events, int event) {
        boolean changed = false;
        for (int i = 0; i < headers.length; i++) {
            HeaderPart part = headerParts.get(i);
            headers[i] = events.header(part.name());
            String value = valueOf(headers[i], event);
            changed |= !value.equals(parts.set(part.index(), value));
        }
        if (unitMillis != 0) {
            long time = timeOf(times(events), event, rule.useClock() ? clock.millis() : events.arrival());
            if (!holdsFor(time)) {
                moveTo(time);
                changed = true;
            }
        }
        if (changed) {
            text = String.join("", parts);
        }
    }

    /** Selects the event {@code from}, and returns the end of the run of events that have the same text. */
    public int run(TemplateValues events, int from) {
        select(events, from);
        HeaderValues times = times(events);
        if (times.isShared() && allShared()) {
            return events.size();
        }
        int end = events.size();
        long arrival = events.arrival();
        int next = from + 1;
        while (next < end && sameHeaders(next) && (times.isShared() || holdsFor(timeOf(times, next, arrival)))) {
            next++;
        }
        return next;
    }

    /**
     * Numbers the events from 0, so that those with the same number expand to the same text. Unlike {@link #run}, this costs as
     * little for events that alternate between texts as for sorted ones. It changes the selected text.
     */
    public int[] classify(TemplateValues events) {
        int[] classes = new int[events.size()];
        for (HeaderPart part : headerParts) {
            HeaderValues values = events.header(part.name());
            if (!values.isShared()) {
                Map<String, Integer> numbers = new HashMap<>();
                split(classes, event -> numbers.computeIfAbsent(valueOf(values, event), value -> numbers.size()));
            }
        }
        HeaderValues times = times(events);
        if (!times.isShared()) {
            NavigableMap<Long, TimeRange> ranges = new TreeMap<>();
            split(
                    classes,
                    event -> rangeOf(timeOf(times, event, events.arrival()), ranges)
                            .number());
            text = String.join("", parts);
        }
        return classes;
    }

    /** Splits the classes of events further, by a number for each event that counts from 0 as they do. */
    private static void split(int[] classes, IntUnaryOperator numbers) {
        boolean isFirst = Arrays.stream(classes).allMatch(number -> number == 0);
        Map<Long, Integer> pairs = new HashMap<>();
        for (int event = 0; event < classes.length; event++) {
            int number = numbers.applyAsInt(event);
            classes[event] = isFirst
                    ? number
                    : pairs.computeIfAbsent((long) classes[event] * classes.length + number, pair -> pairs.size());
        }
    }

    private TimeRange rangeOf(long time, NavigableMap<Long, TimeRange> known) {
        Map.Entry<Long, TimeRange> before = known.floorEntry(time);
        if (before != null && time < before.getValue().until()) {
            return before.getValue();
        }
        moveTo(time);
        TimeRange range = new TimeRange(known.size(), validUntil);
        known.put(validFrom, range);
        return range;
    }

    private HeaderValues times(TemplateValues events) {
        return unitMillis == 0 || rule.useClock() ? HeaderValues.ABSENT : events.header(TIMESTAMP);
    }

    /** The text of the selected event. */
    public String text() {
        return text;
    }

    private String compile(Matcher escape, int index) {
        if (escape.group(1) != null) {
            headerParts.add(new HeaderPart(index, escape.group(1)));
        } else if (escape.group(2) != null) {
            return host(escape.group(2));
        } else if (escape.group(3).equals("%")) {
            return "%";
        } else if (escape.group(3).equals("t")) {
            millisParts.add(index);
        } else {
            TimeEscape time = TimeEscape.of(escape.group(3).charAt(0));
            if (time != null) {
                timeParts.add(new TimePart(index, time));
            }
        }
        return "";
    }

    private static String host(String what) {
        try {
            InetAddress self = InetAddress.getLocalHost();
            return switch (what.toLowerCase(Locale.ROOT)) {
                case "ip" -> self.getHostAddress();
                case "fqdn" -> self.getCanonicalHostName();
                default -> self.getHostName();
            };
        } catch (UnknownHostException e) {
            throw new UncheckedIOException("%[" + what + "] needs this host's own name to resolve", e);
        }
    }

    private boolean allShared() {
        for (HeaderValues values : headers) {
            if (!values.isShared()) {
                return false;
            }
        }
        return true;
    }

    private boolean sameHeaders(int event) {
        for (int i = 0; i < headers.length; i++) {
            if (!valueOf(headers[i], event).equals(parts.get(headerParts.get(i).index()))) {
                return false;
            }
        }
        return true;
    }

    private static String valueOf(HeaderValues values, int event) {
        return Objects.requireNonNullElse(values.text(event), "");
    }

    private static long timeOf(HeaderValues times, int event, long fallback) {
        long time = times.number(event);
        return time < EARLIEST || time > LATEST ? fallback : time;
    }

    private boolean holdsFor(long time) {
        return time >= validFrom && time < validUntil;
    }

    private void moveTo(long time) {
        ZonedDateTime rounded = rule.round(time);
        timeParts.forEach(part -> parts.set(part.index(), part.escape().format().apply(rounded)));
        millisParts.forEach(index -> parts.set(index, Long.toString(time)));

        Instant instant = Instant.ofEpochMilli(time);
        ZoneRules zone = rule.zone().getRules();
        validFrom = time - Math.floorMod(time + zone.getOffset(instant).getTotalSeconds() * 1000L, unitMillis);
        validUntil = validFrom + unitMillis;
        // The wall clock jumps at a change of offset, so the answer holds only on this side of one.
        ZoneOffsetTransition before = zone.previousTransition(instant.plusMillis(1));
        ZoneOffsetTransition after = zone.nextTransition(instant);
        if (before != null) {
            validFrom = Math.max(validFrom, before.getInstant().toEpochMilli());
        }
        if (after != null) {
            validUntil = Math.min(validUntil, after.getInstant().toEpochMilli());
        }
    }
}
