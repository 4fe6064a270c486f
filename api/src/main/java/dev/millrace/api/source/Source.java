package dev.millrace.api.source;

import dev.millrace.api.Probe;
import dev.millrace.api.Span;
import dev.millrace.api.takeover.SharedSource;
import java.io.IOException;
import java.util.Optional;

/** A configured source. Creating one must have no side effects. */
public interface Source extends Probe {
    /** Starts reading. After any failure the runtime closes the reader, waits, and opens another. */
    SourceReader open(SourceContext context) throws IOException;

    /** Returns the Kafka topics that this source reads, if any. */
    default Optional<Upstream> upstream() {
        return Optional.empty();
    }

    /** Present if the source's partitions move between the agents of a group. */
    default Optional<SharedSource> shared() {
        return Optional.empty();
    }

    /** Returns whether this source's events have offsets, from which it can read them again after a crash. */
    default boolean canReplay() {
        return false;
    }

    /**
     * Opens a reader for a preview of about {@code wanted} events, if the source supports that. The reader must not
     * commit, rename or acknowledge anything.
     */
    default Optional<SourceReader> openToSample(SourceContext context, int wanted) throws IOException {
        return Optional.empty();
    }

    /**
     * Names the sequence in which a span's offsets count, so that an origin and an offset identify an event. A source
     * overrides this if it can read the same events again under another stream's name.
     */
    default String originOf(Span span) {
        return span.stream();
    }
}
