package dev.millrace.plugins.flume;

import dev.millrace.api.Batch;
import dev.millrace.api.BatchBuilder;
import dev.millrace.api.Context;
import dev.millrace.api.Interceptor;
import dev.millrace.api.Rejects;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.flume.Event;

/**
 * Gives a Flume interceptor one event at a time, so that whatever it returns or throws belongs to that event's position.
 */
final class FlumeInterceptor implements Interceptor {
    private final org.apache.flume.interceptor.Interceptor plugin;
    private boolean initialized;

    FlumeInterceptor(org.apache.flume.interceptor.Interceptor plugin) {
        this.plugin = plugin;
    }

    @Override
    public Batch intercept(Batch batch, Context context) throws IOException {
        return FlumeBridge.call(() -> {
            if (!initialized) {
                plugin.initialize();
                initialized = true;
            }
            BatchBuilder kept = new BatchBuilder(batch.size(), batch.bytes());
            List<Integer> origins = new ArrayList<>();
            Rejects rejects = new Rejects(batch);
            for (int i = 0; i < batch.size(); i++) {
                try {
                    for (Event event : intercept(batch, i)) {
                        EventCopies.add(event, kept);
                        origins.add(i);
                    }
                } catch (RuntimeException | StackOverflowError | AssertionError e) {
                    rejects.add(i, FlumeBridge.reason(e));
                }
            }
            rejects.deadLetter(context);
            return kept.build(batch.arrival()).derivedFrom(batch, origins::get);
        });
    }

    /** Flume's batching sources call the list method. A plugin written for netcat may leave that one returning null. */
    private List<Event> intercept(Batch batch, int event) {
        List<Event> result = plugin.intercept(new ArrayList<>(List.of(EventCopies.of(batch, event))));
        return (result != null ? result.stream() : Stream.of(plugin.intercept(EventCopies.of(batch, event))))
                .filter(Objects::nonNull)
                .toList();
    }

    @Override
    public void close() throws IOException {
        if (initialized) {
            initialized = false; // If a reload is rolled back, this interceptor is used again.
            FlumeBridge.run(plugin::close);
        }
    }
}
