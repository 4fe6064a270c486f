package dev.millrace.plugins.embulk;

import dev.millrace.api.config.Secrets;
import java.io.IOException;
import java.io.InputStream;
import org.embulk.spi.Buffer;
import org.embulk.spi.FileInput;
import org.jspecify.annotations.Nullable;

/** The files that a plugin gives, as a stream that ends with each of them. Closing the stream does nothing. */
final class PluginFiles extends InputStream {
    private final HostedPlugin<?> plugin;
    private final FileInput files;
    private final Callbacks callbacks;
    private @Nullable Buffer buffer;
    private int position;
    private boolean atEnd = true;

    /** The callbacks are those through which the plugin reads its own input, if it has one. */
    PluginFiles(HostedPlugin<?> plugin, FileInput files, Callbacks callbacks) {
        this.plugin = plugin;
        this.files = files;
        this.callbacks = callbacks;
    }

    boolean nextFile() throws IOException {
        release();
        atEnd = !plugin.call(files::nextFile);
        callbacks.rethrow();
        return !atEnd;
    }

    String name() throws IOException {
        return plugin.call(files::hintOfCurrentInputFileNameForLogging)
                .map(Secrets::redact)
                .orElse("a file of " + plugin.title());
    }

    @Override
    public int read(byte[] into, int from, int length) throws IOException {
        while (!atEnd && (buffer == null || position == buffer.limit())) {
            release();
            buffer = plugin.call(files::poll);
            callbacks.rethrow();
            atEnd = buffer == null;
        }
        if (buffer == null) {
            return -1;
        }
        int count = Math.min(length, buffer.limit() - position);
        buffer.getBytes(position, into, from, count);
        position += count;
        return count;
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    private void release() {
        if (buffer != null) {
            buffer.release();
        }
        buffer = null;
        position = 0;
    }
}
