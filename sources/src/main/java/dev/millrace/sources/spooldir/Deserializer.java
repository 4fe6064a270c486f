package dev.millrace.sources.spooldir;

import dev.millrace.api.Batch;
import dev.millrace.api.Context;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the events of a spooled file. It must give the same ones each time, since a position is a count of events. */
interface Deserializer {
    /**
     * Begins a file.
     *
     * @throws BadFile if it can be seen already that the file cannot be read
     */
    Events open(Path file, Context context) throws IOException;

    /** The events of one file. */
    interface Events extends Closeable {
        /** The next events, of which there may be none; null at the end. */
        @Nullable
        List<Batch> next() throws IOException;

        /** How many of the last events the end of the file cut off, so that they would be others had it been longer. */
        default int unfinished() {
            return 0;
        }
    }

    /** The fault is in the file, so trying again would not help. */
    final class BadFile extends IOException {
        BadFile(String why) {
            super(why);
        }
    }
}
