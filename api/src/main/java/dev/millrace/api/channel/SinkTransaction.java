package dev.millrace.api.channel;

import dev.millrace.api.Batch;
import dev.millrace.api.sink.Progress;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The events that one sink has taken from a channel and not yet committed. No other sink gets them meanwhile. A commit or
 * a rollback empties the transaction, and the sink goes on using it. It is used by one thread.
 */
public interface SinkTransaction {
    /**
     * Takes events from the head of the channel. Events that share an offset are never split, so they may exceed {@code max}.
     *
     * @return null if no event came in time
     */
    @Nullable
    Batch take(int max, Duration wait) throws IOException, InterruptedException;

    /**
     * Removes the taken events from the channel and stores the sink's progress, atomically and durably.
     *
     * @throws IOException if the outcome is unknown; the caller must then commit again, and must not roll back
     */
    void commit(Progress progress) throws IOException, InterruptedException;

    /**
     * Durably marks the taken events as prepared, before the sink commits them at its destination. Until {@link #commit} or
     * {@link #abort} they stay in this sink's transaction, through a rollback and through a restart, and the sink takes no
     * others. The sink's committed progress does not change.
     *
     * @throws IOException if the outcome is unknown; the caller must then prepare again, or abort
     */
    void prepare(Progress progress) throws IOException, InterruptedException;

    /** Durably ends the prepared state, and returns the events to the head of the channel. It can be repeated. */
    void abort() throws IOException, InterruptedException;

    /**
     * Says that the sink is done with the taken events, and will not commit them soon. The channel may then move those that
     * can be read again after a crash from memory to disk, so that the heap does not limit the transaction.
     */
    default void spill() {}

    /** Whether the sink should commit soon, because uncommitted events are using up the channel's room. */
    boolean needsCommit();

    /** Returns all taken events to the head of the channel, in their order, unless they are prepared. */
    void rollback();

    /**
     * Returns the last events of the latest take to the head of the channel. The others stay in the transaction.
     *
     * @return how many were returned, which is more than was asked if events that share an offset would have been split
     */
    int requeue(int events);

    /** Reads the next events from the disk without taking them, so that the channel knows their age while a sink is down. */
    default void prefetch() throws IOException, InterruptedException {}
}
