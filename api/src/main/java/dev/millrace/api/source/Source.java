package dev.millrace.api.source;

import java.io.IOException;
import java.util.Optional;

/** A configured source. Making one has no side effects. */
public interface Source {
    /** Starts reading. After any failure the runtime closes the reader, waits, and opens another. */
    SourceReader open(SourceContext context) throws IOException;

    /** The topics that it reads, if it reads any. */
    default Optional<Upstream> upstream() {
        return Optional.empty();
    }
}
