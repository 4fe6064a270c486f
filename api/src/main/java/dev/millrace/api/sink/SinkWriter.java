package dev.millrace.api.sink;

import dev.millrace.api.Batch;
import dev.millrace.api.takeover.CommitRecords;
import java.io.Closeable;
import java.io.IOException;
import java.util.Optional;

/**
 * A running sink. One thread calls {@code write} any number of times, then {@code prepare}, commits to the channel, and
 * calls {@code publish}.
 */
public interface SinkWriter extends Closeable {
    void write(Batch batch) throws IOException, InterruptedException;

    /**
     * Completes the work that {@link #write} has left to other threads, so that {@link #wantsCommit} knows of every event. It is
     * called after each group of writes.
     */
    default void catchUp() throws IOException {}

    /** Makes everything written so far durable at the destination, and returns the progress to commit with it. */
    default Progress prepare() throws IOException, InterruptedException {
        return Progress.NONE;
    }

    /** Present, for the writer's whole life, if the destination decides what was delivered, and not the channel. */
    default Optional<CommitRecords> records() {
        return Optional.empty();
    }

    /**
     * Makes the prepared output visible, for example by renaming files. It is called after the channel has committed.
     */
    default void publish() throws IOException {}

    /** Returns whether the writer needs a commit even without new events, for example to roll a file on time. */
    default boolean wantsCommit() {
        return false;
    }

    /** Signals that no more events will come. The runtime then commits for as long as {@link #wantsCommit} is true. */
    default void finish() throws IOException {}

    /** Frees resources. Uncommitted output is left for recovery to clean up. */
    @Override
    default void close() throws IOException {}

    /**
     * A write failed after the destination had durably accepted its first events. The runtime commits those, and does
     * not resend them.
     */
    final class PartlyWritten extends IOException {
        private final int events;

        public PartlyWritten(int events, IOException failure) {
            super(failure.getMessage(), failure.getCause());
            this.events = events;
        }

        public int events() {
            return events;
        }
    }
}
