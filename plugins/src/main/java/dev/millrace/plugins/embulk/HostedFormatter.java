package dev.millrace.plugins.embulk;

import dev.millrace.api.load.Compression;
import dev.millrace.api.load.Formatter;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.PageWriter;
import dev.millrace.api.page.Schema;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import org.embulk.spi.FormatterPlugin;
import org.embulk.spi.PageImpl;
import org.embulk.spi.PageOutput;

/** A formatter plugin, which is opened once for each file. */
record HostedFormatter(HostedPlugin<FormatterPlugin> plugin) implements Formatter {
    @Override
    public Format bind(Schema schema) throws IOException {
        org.embulk.spi.Schema columns = Schemas.toEmbulk(schema);
        Transaction transaction =
                Transaction.begin(plugin, open -> plugin.instance().transaction(plugin.config(), columns, open::await));
        return new Format() {
            @Override
            public PageWriter open(OutputStream out, Compression compression) throws IOException {
                OutputStream encoded = compression.encode(out);
                Callbacks callbacks = new Callbacks();
                PageOutput pages = plugin.call(() ->
                        plugin.instance().open(transaction.task(), columns, new StreamOutput(encoded, callbacks)));
                return new PageWriter() {
                    @Override
                    public Step encode(Page page) {
                        return () -> plugin.run(() -> pages.add(new PageImpl(page)));
                    }

                    @Override
                    public void finish() throws IOException {
                        plugin.run(pages::finish);
                        plugin.run(pages::close);
                        callbacks.rethrow();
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
        };
    }
}
