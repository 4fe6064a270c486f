package dev.millrace.api.source;

import dev.millrace.api.Batches;
import java.io.Closeable;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import java.nio.file.Path;

/**
 * Turns the files of a spooldir source into events. It is given only files that are complete. After a crash the source
 * reads a file again and skips the events that it has already, so the same bytes must always give the same events.
 */
public interface FileDeserializer {
    /**
     * The bytes to read.
     *
     * @param from 0, or the {@link Events#position} at the end of an earlier reading, if the file has grown since
     * @param size the size of the file. Anything that has been added since must be ignored.
     * @param onError what to do about bytes that are not in the charset
     */
    record Input(Path file, long from, long size, Charset charset, CodingErrorAction onError) {}

    /** Begins to read. An {@link IOException} from this or from the events sets the file aside. */
    Events open(Input input) throws IOException;

    /** The events of one file. */
    interface Events extends Closeable {
        /** Adds about {@code wanted} events, and returns false if there are no more. */
        boolean read(int wanted, Batches events) throws IOException;

        /** Returns the byte offset from which the events after those read so far could be read. */
        long position();
    }
}
