package dev.millrace.sources.taildir;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.Batch;
import dev.millrace.api.BoundedRegex;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Events of several lines, such as stack traces.
 *
 * @param start matches at the beginning of each event's first line
 * @param timeout how long the last event of a quiet file waits for more lines
 */
record Multiline(BoundedRegex start, Duration timeout) {
    private static final Logger LOG = LoggerFactory.getLogger(Multiline.class);
    private static final AtomicBoolean WARNED = new AtomicBoolean();

    /** Only this much of a line is looked at. */
    private static final int MAX_PREFIX = 1024;

    Multiline(Pattern start, Duration timeout) {
        this(new BoundedRegex(start.pattern()), timeout);
    }

    /** The lines that begin an event. The first always does. */
    int[] firstLines(Batch lines) {
        return IntStream.range(0, lines.size())
                .filter(i -> i == 0 || beginsEvent(lines.data(), lines.start(i), lines.length(i)))
                .toArray();
    }

    /**
     * A line on which the regex exceeds its limit begins an event, so it is delivered and makes no other event longer.
     */
    boolean beginsEvent(byte[] data, int from, int length) {
        String prefix = new String(data, from, Math.min(MAX_PREFIX, length), UTF_8);
        try {
            return start.matchStart(prefix).isPresent();
        } catch (BoundedRegex.LimitExceeded e) {
            if (!WARNED.getAndSet(true)) {
                LOG.warn("A line counts as the start of an event, since under multiline.start it {}", e.problem());
            }
            return true;
        }
    }
}
