package dev.millrace.api.channel;

import dev.millrace.api.Batch;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;

/** An open channel: the events that wait between sources and sinks. Thread-safe. */
public interface EventQueue extends Closeable {
    /** See {@link Channel#isDurable}. */
    boolean isDurable();

    /** The most events that may wait for a sink. */
    long capacity();

    /** The number of events that no sink has committed. */
    long size();

    /** Counts those events of {@link #size} that are in {@linkplain SinkTransaction#prepare prepared} transactions. */
    long preparedSize();

    /** How long a request may wait for room before it is refused. */
    Duration keepAlive();

    /**
     * Waits until a batch fits. An empty channel has room for a batch of any size, so that no source waits for ever.
     *
     * @param weight see {@link Batch#weight()}
     * @return false if the time ran out first
     */
    boolean awaitRoom(int events, long weight, Duration wait) throws InterruptedException;

    /**
     * Adds a batch and advances its source's position. Events at offsets that the channel already has are skipped. The
     * call never blocks and ignores the capacity, so call {@link #awaitRoom} first.
     */
    void put(String source, Batch batch);

    /**
     * Waits until the batches put so far may be acknowledged to their senders. In a durable channel they are then on disk.
     *
     * @return false if the time ran out first
     */
    boolean sync(Duration wait) throws IOException, InterruptedException;

    /** Creates the transaction through which a sink takes events. A sink must use only one at a time. */
    SinkTransaction transaction(String sink);

    SourcePositions positions();

    SinkProgress progress();

    /**
     * Keeps the undelivered events for the next start. Later commits fail.
     *
     * @throws UnsavedEventsException if the disk refused events that no source can read again
     */
    @Override
    void close() throws IOException;
}
