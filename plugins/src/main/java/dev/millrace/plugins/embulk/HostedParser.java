package dev.millrace.plugins.embulk;

import dev.millrace.api.load.Parser;
import dev.millrace.api.page.PageConsumer;
import dev.millrace.api.page.Schema;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import org.embulk.spi.ParserPlugin;

/** A parser plugin, which is run once for each file. Its transaction begins with it, since that gives the columns. */
record HostedParser(HostedPlugin<ParserPlugin> plugin, Transaction transaction, Schema schema) implements Parser {
    static Parser begin(HostedPlugin<ParserPlugin> plugin) throws IOException {
        Transaction transaction =
                Transaction.begin(plugin, open -> plugin.instance().transaction(plugin.config(), open::await));
        return new HostedParser(plugin, transaction, Schemas.fromEmbulk(transaction.schema()));
    }

    @Override
    public void read(InputStream in, String name, PageConsumer consumer) throws IOException {
        Callbacks callbacks = new Callbacks();
        plugin.run(() -> plugin.instance()
                .run(
                        transaction.task(),
                        transaction.schema(),
                        new StreamInput(in, Optional.of(name), callbacks),
                        new PageSink(name, consumer, callbacks)));
        callbacks.rethrow();
    }

    @Override
    public void committed() throws IOException {
        transaction.commit(List.of());
    }
}
