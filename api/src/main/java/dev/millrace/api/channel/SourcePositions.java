package dev.millrace.api.channel;

import dev.millrace.api.Position;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * How far a channel has got in each stream of its replayable sources. {@link EventQueue#put} advances the positions,
 * and the channel stores them atomically with its events. Thread-safe.
 */
public interface SourcePositions {
    /** Returns the offsets from which a source resumes its streams, or nothing if the channel does not know the source. */
    Optional<List<Position>> of(String source);

    /** Returns the offset below which this channel will not need a stream again, even after a crash, or -1 if it is unknown. */
    long safeOffset(String source, String stream);

    /**
     * Returns an offset below which the sinks have durably committed every event of a stream, or -1. It reaches the stream's
     * position once none of the stream's events is left in the channel. It may be lower after a restart than before.
     */
    long deliveredOffset(String source, String stream);

    /** Durably sets the positions at which a source that is new to this channel starts. */
    void register(String source, List<Position> positions) throws IOException, InterruptedException;

    /** Durably drops the positions of a source that now feeds other channels. They would be stale if it came back. */
    void unregister(String source) throws IOException, InterruptedException;
}
