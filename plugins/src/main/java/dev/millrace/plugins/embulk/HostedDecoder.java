package dev.millrace.plugins.embulk;

import dev.millrace.api.load.Compression;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Optional;
import org.embulk.spi.DecoderPlugin;
import org.embulk.spi.FileInput;

/** A decoder plugin. Its transaction stays open until the process ends, since a decoder is not told how the load went. */
record HostedDecoder(HostedPlugin<DecoderPlugin> plugin, Transaction transaction) implements Compression {
    static Compression begin(HostedPlugin<DecoderPlugin> plugin) throws IOException {
        return new HostedDecoder(
                plugin, Transaction.begin(plugin, open -> plugin.instance().transaction(plugin.config(), open::await)));
    }

    @Override
    public InputStream decode(InputStream encoded) throws IOException {
        Callbacks callbacks = new Callbacks();
        FileInput decoded = plugin.call(() ->
                plugin.instance().open(transaction.task(), new StreamInput(encoded, Optional.empty(), callbacks)));
        PluginFiles files = new PluginFiles(plugin, decoded, callbacks);
        files.nextFile();
        return new FilterInputStream(files) {
            @Override
            public int read(byte[] into, int from, int length) throws IOException {
                int count = files.read(into, from, length);
                if (count < 0 && files.nextFile()) {
                    throw new IOException(
                            plugin.title() + " gives several files for one; use the built-in zip or tar decoder");
                }
                return count;
            }

            @Override
            public void close() throws IOException {
                try (encoded) {
                    plugin.run(decoded::close);
                }
            }
        };
    }

    @Override
    public OutputStream encode(OutputStream out) {
        throw new IllegalStateException("only decoders are made of this class");
    }
}
