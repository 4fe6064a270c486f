package dev.millrace.plugins.ruby;

import dev.millrace.api.load.Compression;
import dev.millrace.api.load.Formatter;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.PageWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;

/** A Ruby formatter, with an instance for each file. */
record RubyFormat(RubyHost.Transaction transaction) implements Formatter.Format {
    @Override
    public PageWriter open(OutputStream out, Compression encoders) throws IOException {
        OutputStream encoded = encoders.encode(out);
        RubyHost.Instance plugin = transaction.open(0, null, encoded);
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
        transaction.commit(List.of());
    }

    @Override
    public void close() {
        transaction.close();
    }
}
