package dev.millrace.sinks.discard;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.sink.Sink;
import dev.millrace.api.sink.SinkContext;
import dev.millrace.api.sink.SinkWriter;
import java.util.List;

/** Discards events. */
public record NullSink(int batchSize) implements Sink {
    private static final Setting<Integer> BATCH_SIZE =
            Setting.batchSize("batchSize", 100, "This sink's turn in a balancing group.");

    public static final ComponentType<Sink> TYPE = new ComponentType<>(
            Sink.class,
            List.of("null", "org.apache.flume.sink.NullSink"),
            "Discards events.",
            List.of(BATCH_SIZE, Setting.ignored("logEveryNEvents", "Events are counted in the metrics.")),
            settings -> new NullSink(settings.get(BATCH_SIZE)));

    @Override
    public SinkWriter open(SinkContext context) {
        return batch -> {};
    }
}
