package dev.millrace.plugins.embulk;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import org.embulk.spi.Buffer;
import org.embulk.spi.BufferImpl;
import org.embulk.spi.FileOutput;
import org.embulk.spi.HostSession;

/** One file that a plugin takes, as a stream. Closing the stream finishes the plugin's output, but does not close that. */
final class PluginFile extends OutputStream {
    private final HostedPlugin<?> plugin;
    private final FileOutput file;
    private boolean finished;

    private PluginFile(HostedPlugin<?> plugin, FileOutput file) {
        this.plugin = plugin;
        this.file = file;
    }

    static OutputStream begin(HostedPlugin<?> plugin, FileOutput file) throws IOException {
        plugin.run(file::nextFile);
        return new BufferedOutputStream(new PluginFile(plugin, file), HostSession.BUFFER_SIZE);
    }

    /** The bytes are copied, because the plugin owns a buffer from then on. */
    @Override
    public void write(byte[] bytes, int from, int length) throws IOException {
        Buffer copy = new BufferImpl(Arrays.copyOfRange(bytes, from, from + length), 0, length).limit(length);
        plugin.run(() -> file.add(copy));
    }

    @Override
    public void write(int one) throws IOException {
        write(new byte[] {(byte) one}, 0, 1);
    }

    @Override
    public void close() throws IOException {
        if (!finished) {
            finished = true;
            plugin.run(file::finish);
        }
    }
}
