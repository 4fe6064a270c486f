package dev.millrace.plugins.embulk;

import java.io.InputStream;
import java.util.Optional;
import org.embulk.spi.Buffer;
import org.embulk.spi.BufferImpl;
import org.embulk.spi.FileInput;
import org.embulk.spi.HostSession;
import org.jspecify.annotations.Nullable;

/** A stream, as the one file that a parser or a decoder plugin reads. The stream's owner closes it. */
final class StreamInput implements FileInput {
    private final InputStream in;
    private final Optional<String> name;
    private final Callbacks callbacks;
    private int filesAskedFor;

    StreamInput(InputStream in, Optional<String> name, Callbacks callbacks) {
        this.in = in;
        this.name = name;
        this.callbacks = callbacks;
    }

    @Override
    public boolean nextFile() {
        return ++filesAskedFor == 1;
    }

    @Override
    @SuppressWarnings("NullAway") // The SPI has no annotations, and null ends a file.
    public @Nullable Buffer poll() {
        if (filesAskedFor != 1) {
            return null;
        }
        byte[] bytes = new byte[HostSession.BUFFER_SIZE];
        int count = callbacks.call(() -> in.readNBytes(bytes, 0, bytes.length));
        return count == 0 ? null : new BufferImpl(bytes, 0, bytes.length).limit(count);
    }

    @Override
    public Optional<String> hintOfCurrentInputFileNameForLogging() {
        return name;
    }

    @Override
    public void close() {}
}
