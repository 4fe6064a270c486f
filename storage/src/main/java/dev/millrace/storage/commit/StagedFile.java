package dev.millrace.storage.commit;

import static java.util.Objects.requireNonNull;

import dev.millrace.storage.NewFile;
import java.io.BufferedOutputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** A file that this process is writing, from its creation under a hidden name until it is published. */
public abstract sealed class StagedFile permits WholeFile, GrowingFile {
    /** The buffer is small because thousands of files may be open. Larger writes bypass it. */
    private static final int BUFFER = 16 << 10;

    private final String hidden;
    private final NewFile file;
    private @Nullable OutputStream buffer;

    /** The stream must lead to the file. */
    StagedFile(String hidden, NewFile file, OutputStream stream) {
        this.hidden = hidden;
        this.file = file;
        this.buffer = new BufferedOutputStream(stream, BUFFER);
    }

    /** The stream to write to, until the file is closed. */
    public OutputStream out() {
        return requireNonNull(buffer);
    }

    /** Returns a stream to write to, whose {@code close} is this file's. */
    public OutputStream asStream() {
        return new FilterOutputStream(out()) {
            @Override
            public void write(byte[] bytes, int from, int length) throws IOException {
                out.write(bytes, from, length);
            }

            @Override
            public void close() throws IOException {
                StagedFile.this.close();
            }
        };
    }

    /** Makes the written bytes durable and ends the file. */
    public void close() throws IOException {
        if (buffer != null) {
            buffer.close();
            buffer = null;
        }
    }

    public boolean isClosed() {
        return buffer == null;
    }

    /** Releases the file without flushing it, and leaves the rest to recovery. */
    public void abandon() throws IOException {
        file.abandon();
    }

    /** The path at which the file was staged. */
    public String hidden() {
        return hidden;
    }
}
