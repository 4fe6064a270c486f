package dev.millrace.api.sink;

import java.io.IOException;

/** A configured sink. Making one has no side effects. */
public interface Sink {
    /** How many events this sink gets before a balancing group moves on. It never forces a sync. */
    int batchSize();

    /**
     * Recovers from {@link SinkContext#progress()}, so that the destination holds exactly what was committed, and starts
     * writing. After any failure the runtime closes the writer, waits, and opens another.
     */
    SinkWriter open(SinkContext context) throws IOException;
}
