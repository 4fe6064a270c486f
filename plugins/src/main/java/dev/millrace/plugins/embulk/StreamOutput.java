package dev.millrace.plugins.embulk;

import java.io.IOException;
import java.io.OutputStream;
import org.embulk.spi.Buffer;
import org.embulk.spi.FileOutput;

/** A stream, as the one file that a formatter or an encoder plugin writes. The stream's owner closes it. */
final class StreamOutput implements FileOutput {
    private final OutputStream out;
    private final Callbacks callbacks;
    private boolean hasBytes;

    StreamOutput(OutputStream out, Callbacks callbacks) {
        this.out = out;
        this.callbacks = callbacks;
    }

    /** Joining two files would put a header among the rows, or break a binary format. */
    @Override
    public void nextFile() {
        if (hasBytes) {
            callbacks.run(() -> {
                throw new IOException(
                        "a plugin begins a second file by itself. Turn that option off, and set max_file_size on the file output");
            });
        }
    }

    @Override
    @SuppressWarnings("deprecation") // The other accessors would copy the bytes.
    public void add(Buffer buffer) {
        hasBytes |= buffer.limit() > 0;
        callbacks.run(() -> out.write(buffer.array(), buffer.offset(), buffer.limit()));
        buffer.release();
    }

    @Override
    public void finish() {}

    @Override
    public void close() {}
}
