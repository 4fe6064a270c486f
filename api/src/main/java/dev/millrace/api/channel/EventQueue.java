package dev.millrace.api.channel;

import dev.millrace.api.Batch;
import dev.millrace.api.Position;
import dev.millrace.api.sink.Progress;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** An open channel: events, the positions of their sources and the progress of their sinks. Thread-safe. */
public interface EventQueue extends Closeable {
    /** Whether events survive a crash here, so that a stop need not drain them. */
    boolean isDurable();

    long capacity();

    /** The events that no sink has committed. */
    long size();

    /** How long a request may wait for room before it is refused. */
    Duration keepAlive();

    /**
     * Waits until that many events fit. An empty channel has room for anything, so that nothing waits for ever.
     *
     * @param weight see {@link Batch#weight()}
     */
    boolean awaitRoom(int events, long weight, Duration wait) throws InterruptedException;

    /** Adds the events that the channel does not have yet, whether or not they fit. Never blocks. */
    void put(String source, Batch batch);

    /** Waits until all that was put is as safe as this channel can make it without a sink. */
    boolean sync(Duration wait) throws IOException, InterruptedException;

    /** How far each stream of a source has been put; empty if the source was never {@linkplain #adopt adopted}. */
    Optional<List<Position>> positions(String source);

    /** Records durably that this channel's part of a source's events begins at these positions. */
    void adopt(String source, List<Position> positions) throws IOException, InterruptedException;

    /** Durably drops the positions of a source that now feeds other channels. They would be stale if it came back. */
    void forget(String source) throws IOException, InterruptedException;

    /** The offset below which a stream need never be read again for this channel, or -1. */
    long safeOffset(String source, String stream);

    /** The last progress of each sink that has any. */
    Map<String, Progress> progress();

    /** The one taker of a sink. */
    Taker taker(String sink);

    /**
     * Keeps what is undelivered for the next start. Later commits fail.
     *
     * @throws UnsavedEvents if the disk refused events that no source can read again
     */
    @Override
    void close() throws IOException;
}
