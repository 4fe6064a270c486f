package dev.millrace.api.source;

import java.io.IOException;

/** A configured source. Making one has no side effects. */
public interface Source {
    /** Starts reading. After any failure the runtime closes the reader, waits, and opens another. */
    SourceReader open(SourceContext context) throws IOException;
}
