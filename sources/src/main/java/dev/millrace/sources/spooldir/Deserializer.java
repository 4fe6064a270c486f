package dev.millrace.sources.spooldir;

import dev.millrace.api.Batch;
import dev.millrace.api.Context;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads the events of a spooled file. It must return the same events each time, since a stream's offset counts events.
 */
interface Deserializer {
    /**
     * Begins a pass over a file.
     *
     * @param from 0, or the {@link Events#position} at the end of an earlier pass
     * @throws BadFile if it can be seen already that the file cannot be read
     */
    Events open(Path file, FileContent content, long from, Context context) throws IOException;

    /** Whether a half-written event cannot be told from a whole one, so that a file is read only once it is complete. */
    default boolean needsCompleteFile() {
        return false;
    }

    /** The events of one pass. */
    interface Events extends Closeable {
        /** Returns the next complete events, which may be none, or null at the end of the pass. */
        @Nullable
        List<Batch> next() throws IOException;

        /**
         * Whether the pass ended with a tail: an unterminated last line, which is an event only if the file does not
         * grow.
         */
        default boolean hasTail() {
            return false;
        }

        /** Returns the tail as events. */
        default List<Batch> tail() throws IOException {
            return List.of();
        }

        /**
         * Returns the position at which a later pass continues after the events so far. Only the deserializer knows its
         * unit.
         */
        long position();

        /**
         * Returns about how many of the file's bytes those events took up. It is exact once all events have been
         * returned.
         */
        long bytesRead();

        @Override
        default void close() throws IOException {}
    }

    /** The fault is in the file, so trying again would not help. */
    final class BadFile extends IOException {
        BadFile(String why) {
            super(why);
        }
    }
}
