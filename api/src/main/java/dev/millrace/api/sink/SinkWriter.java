package dev.millrace.api.sink;

import dev.millrace.api.Batch;
import java.io.Closeable;
import java.io.IOException;

/**
 * A running sink. One thread calls {@code write} any number of times, then {@code prepare}, commits to the channel, and
 * calls {@code publish}.
 */
public interface SinkWriter extends Closeable {
    void write(Batch batch) throws IOException, InterruptedException;

    /** Makes all that was written durable at the destination. */
    default Progress prepare() throws IOException, InterruptedException {
        return Progress.NONE;
    }

    /** Does what had to wait for the commit of the last {@link #prepare}. */
    default void publish() throws IOException {}

    /** Whether a commit is wanted even without new events, as when a file's time is up. */
    default boolean wantsCommit() {
        return false;
    }

    /** No more events will come: makes all output ready to publish. Commits follow for as long as they are wanted. */
    default void finish() throws IOException {}

    /** Frees resources. What was not committed is left to recovery. */
    @Override
    default void close() throws IOException {}

    /** A write failed after the destination had taken its first events for good. They are committed, and not sent again. */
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
