package dev.millrace.api.channel;

import dev.millrace.api.Batch;
import dev.millrace.api.sink.Progress;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** One sink's transaction on a channel, used by one thread. Taken events stay its own until it commits or rolls back. */
public interface Taker {
    /** Some events, no more than {@code max} unless they share an offset, or null if none came in time. */
    @Nullable
    Batch take(int max, Duration wait) throws IOException, InterruptedException;

    /**
     * Removes all that was taken and stores the sink's progress, atomically and durably. After a failure the outcome is
     * unknown: call it again, and do not roll back.
     */
    void commit(Progress progress) throws IOException, InterruptedException;

    /** Stores progress durably, and leaves what was taken uncommitted. */
    void record(Progress progress) throws IOException, InterruptedException;

    /** Whether the channel needs a commit soon, since uncommitted takes are using up its room. */
    boolean isPressed();

    /** Returns what was taken to the head of the channel. */
    void rollback();

    /** Puts back at least so many events from the end of the last take, and says how many. The others stay taken. */
    int giveBack(int events);
}
