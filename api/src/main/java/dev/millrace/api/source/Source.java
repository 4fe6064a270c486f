package dev.millrace.api.source;

import dev.millrace.api.Probe;
import java.io.IOException;
import java.util.Optional;

/** A configured source. Making one has no side effects. */
public interface Source extends Probe {
    /** Starts reading. After any failure the runtime closes the reader, waits, and opens another. */
    SourceReader open(SourceContext context) throws IOException;

    /** The topics that it reads, if it reads any. */
    default Optional<Upstream> upstream() {
        return Optional.empty();
    }

    /** Whether its events have positions, from which it can read them again after a crash. */
    default boolean canReplay() {
        return false;
    }

    /** A reader of about that many events, which commits, renames and acknowledges nothing. Empty if there can be none. */
    default Optional<SourceReader> openToSample(SourceContext context, int wanted) throws IOException {
        return Optional.empty();
    }
}
