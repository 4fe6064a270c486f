package dev.millrace.sources.spooldir;

import dev.millrace.api.Batch;
import dev.millrace.api.Context;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the events of a spooled file. It must give the same ones each time, since a position is a count of events. */
interface Deserializer {
    /**
     * Begins a pass over a file.
     *
     * @param from 0, or the {@link Events#position} at the end of an earlier pass
     * @throws BadFile if it can be seen already that the file cannot be read
     */
    Events open(Path file, FileContent content, long from, Context context) throws IOException;

    /** The events of one pass. */
    interface Events {
        /** The next whole events, of which there may be none; null at the end. */
        @Nullable
        List<Batch> next() throws IOException;

        /** Whether, at the end, something is left that is an event only if the file does not grow. */
        default boolean hasTail() {
            return false;
        }

        /** Gives what is left. */
        default List<Batch> tail() throws IOException {
            return List.of();
        }

        /** Where a later pass goes on after the events given so far. Only the deserializer knows its unit. */
        long position();

        /** About how many of the file's bytes those events took up. It is exact once all are given. */
        long bytesRead();
    }

    /** The fault is in the file, so trying again would not help. */
    final class BadFile extends IOException {
        BadFile(String why) {
            super(why);
        }
    }
}
