package dev.millrace.sources.seq;

import dev.millrace.api.BatchBuilder;
import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.source.Polling;
import dev.millrace.api.source.Source;
import dev.millrace.api.source.SourceContext;
import dev.millrace.api.source.SourceReader;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Counts from 0, for trying things out. */
public record SeqSource(long total) implements Source {
    private static final Setting<Long> TOTAL =
            Setting.of("totalEvents", ValueType.COUNT, "How many events to make. By default there is no end.");
    private static final int BATCH = 1000;

    public static final ComponentType<Source> TYPE = new ComponentType<>(
            Source.class,
            List.of("seq", "org.apache.flume.source.SequenceGeneratorSource"),
            "Makes the bodies 0, 1, 2 and so on, from 0 at each start.",
            List.of(
                    TOTAL,
                    Setting.batchSize("batchSize", 1, "Checked against the channels; batches size themselves."),
                    Polling.SLEEP_INCREMENT,
                    Polling.MAX_SLEEP),
            settings -> new SeqSource(settings.find(TOTAL).orElse(Long.MAX_VALUE)));

    @Override
    public SourceReader open(SourceContext context) {
        return new SourceReader() {
            private long next;

            @Override
            public boolean poll() throws IOException {
                if (next == total) {
                    return false;
                }
                BatchBuilder events = new BatchBuilder();
                while (next < total && events.size() < BATCH) {
                    events.add(Long.toString(next++));
                }
                context.put(events.build(context.clock().millis()));
                return true;
            }

            @Override
            public void close() {}
        };
    }

    @Override
    public Optional<SourceReader> openToSample(SourceContext context, int wanted) throws IOException {
        return Optional.of(open(context));
    }
}
