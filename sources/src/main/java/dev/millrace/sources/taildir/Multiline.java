package dev.millrace.sources.taildir;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.Batch;
import java.time.Duration;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Events of several lines, such as stack traces.
 *
 * @param start matches at the beginning of each event's first line
 * @param timeout how long the last event of a quiet file waits for more lines
 */
record Multiline(Pattern start, Duration timeout) {
    /** Only this much of a line is looked at. */
    private static final int MAX_PREFIX = 1024;

    /** The lines that begin an event. The first always does. */
    int[] firstLines(Batch lines) {
        return IntStream.range(0, lines.size())
                .filter(i -> i == 0
                        || start.matcher(new String(
                                        lines.data(), lines.start(i), Math.min(MAX_PREFIX, lines.length(i)), UTF_8))
                                .lookingAt())
                .toArray();
    }
}
