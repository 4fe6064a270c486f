package dev.millrace.plugins.embulk;

import dev.millrace.api.load.Compression;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.embulk.spi.EncoderPlugin;
import org.embulk.spi.FileOutput;

/** An encoder plugin. Its transaction stays open until the process ends, since an encoder is not told how the load went. */
record HostedEncoder(HostedPlugin<EncoderPlugin> plugin, Transaction transaction) implements Compression {
    static Compression begin(HostedPlugin<EncoderPlugin> plugin) throws IOException {
        return new HostedEncoder(
                plugin, Transaction.begin(plugin, open -> plugin.instance().transaction(plugin.config(), open::await)));
    }

    @Override
    public OutputStream encode(OutputStream target) throws IOException {
        Callbacks callbacks = new Callbacks();
        FileOutput encoder =
                plugin.call(() -> plugin.instance().open(transaction.task(), new StreamOutput(target, callbacks)));
        return new FilterOutputStream(PluginFile.begin(plugin, encoder)) {
            @Override
            public void write(byte[] bytes, int from, int length) throws IOException {
                out.write(bytes, from, length);
            }

            @Override
            public void close() throws IOException {
                try (target) {
                    out.close();
                    plugin.run(encoder::close);
                    callbacks.rethrow();
                }
            }
        };
    }

    @Override
    public InputStream decode(InputStream in) {
        throw new IllegalStateException("only encoders are made of this class");
    }
}
