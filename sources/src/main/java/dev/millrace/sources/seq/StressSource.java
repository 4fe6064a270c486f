package dev.millrace.sources.seq;

import dev.millrace.api.Batch;
import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.source.Polling;
import dev.millrace.api.source.Source;
import dev.millrace.api.source.SourceContext;
import dev.millrace.api.source.SourceReader;
import dev.millrace.sources.lines.Lines;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Makes equal events for load tests.
 *
 * @param size the length of each body
 * @param perSecond the highest rate, or 0 for no limit
 */
public record StressSource(int size, long total, int perSecond) implements Source {
    private static final ValueType<Long> LIMIT = new ValueType<>(
            "number",
            text -> text.matches("-\\d+")
                    ? Long.MAX_VALUE
                    : ValueType.COUNT.parser().apply(text));
    private static final Setting<Integer> SIZE = Setting.of(
                    "size", ValueType.integer(0, Lines.MAX_LENGTH), "The bytes in each body.")
            .byDefault(500);
    private static final Setting<Long> TOTAL = Setting.of(
                    "maxTotalEvents", LIMIT, "How many events to make. With -1 there is no end.")
            .byDefault(-1);
    private static final Setting<Long> SUCCESSFUL = Setting.of(
                    "maxSuccessfulEvents",
                    LIMIT,
                    "The same, since a full channel makes the source wait and refuses nothing. The lower limit counts.")
            .byDefault(-1);
    private static final Setting<Integer> RATE = Setting.of(
                    "maxEventsPerSecond",
                    ValueType.integer(Integer.MIN_VALUE, Integer.MAX_VALUE),
                    "The highest rate. With 0 there is no limit.")
            .byDefault(0);
    private static final int BATCH_BYTES = 512 << 10;

    public static final ComponentType<Source> TYPE = new ComponentType<>(
            Source.class,
            List.of("stress", "org.apache.flume.source.StressSource"),
            "Makes equal events for load tests, whose bytes are all 127. It counts from 0 at each start.",
            List.of(
                    SIZE,
                    TOTAL,
                    SUCCESSFUL,
                    RATE,
                    Setting.batchSize("batchSize", 1, "Checked against the channels; batches size themselves."),
                    Polling.SLEEP_INCREMENT,
                    Polling.MAX_SLEEP),
            settings -> new StressSource(
                    settings.get(SIZE),
                    Math.min(settings.get(TOTAL), settings.get(SUCCESSFUL)),
                    Math.max(0, settings.get(RATE))));

    @Override
    public SourceReader open(SourceContext context) {
        return new Generator(context);
    }

    @Override
    public Optional<SourceReader> openToSample(SourceContext context, int wanted) {
        return Optional.of(open(context));
    }

    /** Puts the same bytes again and again, which is safe because batches are immutable. */
    private final class Generator implements SourceReader {
        private final SourceContext context;
        private final int[] starts = IntStream.rangeClosed(0, Math.max(1, BATCH_BYTES / (size + 1)))
                .map(event -> event * (size + 1))
                .toArray();
        private final byte[] bodies = new byte[starts[starts.length - 1]];
        private long left = total;

        /** How many events the rate allows now. At most one second's worth is saved up. */
        private double tokens = 1;

        private long refilledAt;

        Generator(SourceContext context) {
            this.context = context;
            refilledAt = context.clock().millis();
            Arrays.fill(bodies, Byte.MAX_VALUE);
            IntStream.of(starts).skip(1).forEach(start -> bodies[start - 1] = '\n');
        }

        @Override
        public boolean poll() throws IOException {
            long now = context.clock().millis();
            int count = (int) Math.min(left, starts.length - 1);
            if (perSecond > 0) {
                tokens = Math.min(perSecond, tokens + Math.max(0, now - refilledAt) * (perSecond / 1000.0));
                refilledAt = now;
                count = Math.min(count, (int) tokens);
                tokens -= count;
            }
            if (count > 0) {
                context.put(Batch.wrap(bodies, starts, count, now));
                left -= count;
            }
            return count > 0;
        }

        @Override
        public void close() {}
    }
}
