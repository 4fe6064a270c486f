package dev.millrace.sources.syslog;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.millrace.api.BatchBuilder;
import dev.millrace.api.BoundedRegex;
import java.time.Clock;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Turns a message of RFC 3164 or RFC 5424 into an event with Flume's headers. Other text is kept whole.
 *
 * @param multiport whether to spell the headers, and assume UTC, as Flume's multiport source does
 */
record SyslogParser(Set<Field> kept, boolean multiport, Optional<Format> ownFormat) {
    /** What {@code keepFields} can leave in the body. */
    enum Field {
        PRIORITY,
        VERSION,
        TIMESTAMP,
        HOSTNAME,
        ALL
    }

    /** A user's own layout. Its five groups are the priority, version, time, host and body. */
    record Format(
            BoundedRegex layout, Optional<BoundedRegex> search, String replacement, Optional<String> timePattern) {
        String rewriteTime(String time) {
            return search.map(regex -> regex.replaceAll(time, replacement)).orElse(time);
        }
    }

    private static final String STATUS = "flume.syslog.status";
    private static final int MAX_PRIORITY = 191;
    private static final int FACILITY_STEP = 8;
    private static final Pattern PRIORITY = Pattern.compile("<(\\d{1,3})>");
    private static final Pattern STANDARD = Pattern.compile(
            "<(\\d{1,3})>(?:(\\d) | )?(\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d(?:\\.\\d{1,9})?(?:Z|[+-]\\d\\d:\\d\\d)?|-|[A-Z][a-z]{2} {1,2}\\d\\d? \\d\\d:\\d\\d:\\d\\d) (-|\\w[\\w.@:-]{0,254})(?<!:)(?: |$)(.*)",
            Pattern.DOTALL);

    /** Adds one message, which is UTF-8 as far as it is text. */
    void add(byte[] message, Clock clock, BatchBuilder events) {
        // Each byte as one character, so that the body passes through whatever its encoding.
        String text = new String(message, ISO_8859_1);
        Matcher priority = PRIORITY.matcher(text);
        int code = priority.lookingAt() ? Integer.parseInt(priority.group(1)) : -1;
        if (code < 0 || code > MAX_PRIORITY) {
            events.add(message).header(STATUS, "Invalid");
            if (!multiport) {
                addCode(0, events);
            }
            return;
        }
        Optional<Matcher> own;
        Optional<String> ownTime;
        try {
            own = ownFormat.flatMap(format -> format.layout().matchWhole(text));
            ownTime = own.map(parts -> ownFormat.orElseThrow().rewriteTime(group(parts, 3)));
        } catch (BoundedRegex.LimitExceeded e) {
            addCode(code, events.add(message).header(STATUS, "Invalid"));
            return;
        }
        Matcher parts = own.orElseGet(() -> STANDARD.matcher(text));
        if (own.isEmpty() && !parts.matches()) {
            addCode(code, events.add(message));
            return;
        }
        String version = group(parts, 2);
        String time = group(parts, 3);
        String host = group(parts, 4);
        events.add(kept.contains(Field.ALL) ? message : body(parts).getBytes(ISO_8859_1));
        addCode(code, events);
        events.header(multiport ? "Priority" : "priority", priority.group(1));
        if (!version.isEmpty()) {
            events.header(multiport ? "Version" : "version", version);
        }
        if (!host.isEmpty() && !host.equals("-")) {
            events.header("host", host);
        }
        SyslogTimes times = new SyslogTimes(multiport ? ZoneOffset.UTC : clock.getZone(), clock);
        if (!time.isEmpty() && !time.equals("-")) {
            Optional<Long> millis = ownTime.isEmpty()
                    ? times.parse(time)
                    : ownFormat.flatMap(Format::timePattern).flatMap(pattern -> times.parse(ownTime.get(), pattern));
            millis.ifPresent(value -> events.header("timestamp", value.toString()));
        }
    }

    private String body(Matcher parts) {
        StringBuilder body = new StringBuilder(kept.contains(Field.PRIORITY) ? "<" + group(parts, 1) + ">" : "");
        List<Field> inOrder = List.of(Field.VERSION, Field.TIMESTAMP, Field.HOSTNAME);
        for (int i = 0; i < inOrder.size(); i++) {
            if (kept.contains(inOrder.get(i)) && !group(parts, i + 2).isEmpty()) {
                body.append(group(parts, i + 2)).append(' ');
            }
        }
        return body.append(group(parts, 5)).toString();
    }

    private static String group(Matcher parts, int number) {
        return Objects.requireNonNullElse(parts.group(number), "");
    }

    private static void addCode(int code, BatchBuilder events) {
        events.header("Facility", Integer.toString(code / FACILITY_STEP))
                .header("Severity", Integer.toString(code % FACILITY_STEP));
    }
}
