package dev.millrace.api.source;

import dev.millrace.api.Batch;
import dev.millrace.api.Context;
import dev.millrace.api.Position;
import dev.millrace.api.takeover.Handover;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Passes a source's events to its interceptors and channels. Only the source's own thread may use it. */
public interface SourceContext extends Context {
    /** Returns the position from which to resume each stream that the channels know. */
    List<Position> positions();

    /** Queues a batch for the channels and returns at once. Events that a channel already has are skipped there. */
    void put(Batch batch) throws IOException;

    /** Returns how many of the events that were {@linkplain #put put} are still waiting for room in a channel. */
    default long waitingEvents() {
        return 0;
    }

    /**
     * Puts all of a request or none of it.
     *
     * @param waited how long the request has waited already, which counts toward the channels' {@code keep-alive}
     * @return false if a channel stayed full
     */
    boolean offer(List<Batch> request, Duration waited) throws IOException, InterruptedException;

    /** Works like {@link #offer}, for a call that by its protocol holds one event. Flume counts such calls apart. */
    default boolean offerSingle(List<Batch> request, Duration waited) throws IOException, InterruptedException {
        return offer(request, waited);
    }

    /**
     * Waits until all events are in their channels, and on disk in durable ones. Acknowledge a client only after this
     * returns true.
     */
    boolean flush(Duration wait) throws IOException, InterruptedException;

    /**
     * Returns the offset below which a stream's events would survive a crash without being read again, or -1. Only
     * those events may be acknowledged or deleted upstream.
     */
    long safeOffset(String stream);

    /**
     * The offset below which the sinks of every required channel have delivered a stream, or -1. Releasing only these
     * upstream loses nothing even if a channel's disk is lost. It may be lower after a restart than it was before.
     */
    default long deliveredOffset(String stream) {
        return safeOffset(stream);
    }

    /** Waits until each stream is delivered up to its offset. */
    default boolean awaitDelivered(Map<String, Long> offsets, Duration wait) throws IOException, InterruptedException {
        return awaitSafe(offsets, wait);
    }

    /** Present for a shared source that runs in an agent. */
    default Optional<Handover> handover() {
        return Optional.empty();
    }

    /**
     * Reports during a poll that a stream has unread events. Sinks hold their watermark back until a poll no longer
     * reports it.
     */
    default void expect(String stream) {}

    /**
     * Reports during a poll that the source has put everything that is available upstream. Once the sinks have written
     * those events, their watermark may follow the clock.
     */
    default void caughtUp() {}

    /**
     * Waits until the {@link #safeOffset} of each stream has reached the given offset, and returns false on a timeout.
     */
    boolean awaitSafe(Map<String, Long> offsets, Duration wait) throws IOException, InterruptedException;
}
