package dev.millrace.plugins.flume;

import dev.millrace.api.Batch;
import dev.millrace.api.BatchBuilder;
import java.util.Map;
import java.util.Objects;
import org.apache.flume.Event;
import org.apache.flume.event.EventBuilder;

/** Copies events between batches and Flume's {@link Event}s. */
final class EventCopies {
    private EventCopies() {}

    static Event of(Batch batch, int event) {
        return EventBuilder.withBody(batch.body(event), batch.headersOf(event));
    }

    static void add(Event event, BatchBuilder events) {
        events.add(Objects.requireNonNullElse(event.getBody(), new byte[0]));
        Objects.requireNonNullElse(event.getHeaders(), Map.<String, String>of()).forEach((name, value) -> {
            if (name != null && value != null) {
                events.header(name, value);
            }
        });
    }
}
