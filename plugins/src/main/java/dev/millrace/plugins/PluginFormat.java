package dev.millrace.plugins;

import dev.millrace.api.load.Compression;
import dev.millrace.api.load.Formatter;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.PageWriter;
import java.io.IOException;
import java.io.OutputStream;

/** A formatter plugin, in Java or Ruby, with an instance for each file. */
public record PluginFormat(PluginTransaction transaction, Opener opener) implements Formatter.Format {
    /** Makes a file's instance, which writes to a stream. */
    public interface Opener {
        PluginInstance open(OutputStream out) throws IOException;
    }

    @Override
    public PageWriter open(OutputStream out, Compression compression) throws IOException {
        OutputStream encoded = compression.encode(out);
        PluginInstance plugin = opener.open(encoded);
        return new PageWriter() {
            @Override
            public Step encode(Page page) {
                return () -> plugin.add(page);
            }

            @Override
            public void finish() throws IOException {
                plugin.finish();
                encoded.close();
            }
        };
    }

    @Override
    public void committed() throws IOException {
        transaction.commit();
    }

    @Override
    public void close() {
        transaction.close();
    }
}
