package dev.millrace.api.sink;

import dev.millrace.api.Batch;
import dev.millrace.api.Context;
import dev.millrace.api.HeaderValues;
import java.io.IOException;
import java.io.OutputStream;

/** A file format for events. */
public interface Serializer {
    /** Begins a file. The stream is buffered, and the encoder must not close it. */
    Encoder open(OutputStream out, Context context) throws IOException;

    /**
     * Sends the events that this format cannot hold to the dead letters, and returns the rest. It runs before a file is
     * opened.
     */
    default Batch rejectInvalid(Batch batch, Context context) throws IOException {
        return batch;
    }

    /**
     * Returns a key for each event. Events with different keys, such as different Avro schemas, go to different files.
     */
    default HeaderValues schemaKeys(Batch valid) {
        return HeaderValues.ABSENT;
    }

    /** Writes the events of one file. */
    interface Encoder {
        /** Writes the events {@code [from, to)}. */
        void write(Batch batch, int from, int to) throws IOException;

        /** Writes out all buffered events, so that recovery can truncate the file here. Each commit calls this. */
        default void flush() throws IOException {}

        /** Returns the bytes that complete the file after a flush. Recovery appends them. */
        default byte[] trailer() {
            return new byte[0];
        }

        /** Ends the file. A file that recovery finishes ends with a flush and the trailer instead. */
        default void finish() throws IOException {
            flush();
        }
    }
}
