package dev.millrace.api.source;

import dev.millrace.api.Batch;
import dev.millrace.api.Context;
import dev.millrace.api.Position;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** A source's way into its interceptors and channels. Only the source's own thread may use it. */
public interface SourceContext extends Context {
    /** The streams that the channels know, each with the offset from which to resume. */
    List<Position> positions();

    /** Queues a batch for the channels and returns at once. Events that a channel already has are skipped there. */
    void put(Batch batch) throws IOException;

    /**
     * Puts all of a request or none of it.
     *
     * @param waited how long the request has waited already, which counts toward the channels' {@code keep-alive}
     * @return false if a channel stayed full
     */
    boolean offer(List<Batch> request, Duration waited) throws IOException, InterruptedException;

    /** Waits until everything put is in its channels, and on disk in those that are durable. Reply only after it. */
    boolean flush(Duration wait) throws IOException, InterruptedException;

    /**
     * The offset below which a stream's events would survive a crash without being read again, or -1. Only those may be
     * released upstream.
     */
    long safeOffset(String stream);

    /**
     * Says, during a poll, that a stream has events that are not read yet. Sinks hold event time back for it, until a
     * poll no longer says so.
     */
    default void expect(String stream) {}

    /**
     * Says, during a poll, that all that the upstream holds has been put. Once the sinks have written that, their event
     * time may follow the clock.
     */
    default void caughtUp() {}

    /** Waits until each stream is safe up to its offset. */
    boolean awaitSafe(Map<String, Long> offsets, Duration wait) throws IOException, InterruptedException;
}
