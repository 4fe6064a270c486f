package dev.millrace.api.sink;

import dev.millrace.api.Batch;
import java.io.IOException;
import java.io.OutputStream;

/** A way to lay events out in a file. */
public interface Serializer {
    /** Begins a file. The stream is buffered, and is not the encoder's to close. */
    Encoder open(OutputStream out) throws IOException;

    /** Writes the events of one file. */
    interface Encoder {
        /** Writes the events {@code [from, to)}. */
        void write(Batch batch, int from, int to) throws IOException;

        /** Writes out what is held back, so that the file would be whole if it ended here. */
        default void cut() throws IOException {}

        /** Ends the file. A file that recovery finishes ends at a {@link #cut} instead. */
        default void finish() throws IOException {
            cut();
        }
    }
}
