package dev.millrace.plugins.embulk;

import dev.millrace.api.load.Filter;
import dev.millrace.api.page.Schema;
import dev.millrace.plugins.PluginFilter;
import java.io.IOException;
import org.embulk.spi.FilterPlugin;

/** A filter plugin, which is opened once for each task and gets that task's pages in order. */
record HostedFilter(HostedPlugin<FilterPlugin> plugin) implements Filter {
    @Override
    public Stage bind(Schema input) throws IOException {
        org.embulk.spi.Schema columns = Schemas.toEmbulk(input);
        Transaction transaction = Transaction.begin(
                plugin, columns, open -> plugin.instance().transaction(plugin.config(), columns, open::await));
        return new PluginFilter(plugin.title(), Schemas.fromEmbulk(transaction.schema()), transaction, given -> {
            Callbacks callbacks = new Callbacks();
            PageSink sink = new PageSink(plugin.title(), given, callbacks);
            return new HostedInstance(
                    plugin,
                    plugin.call(() -> plugin.instance().open(transaction.task(), columns, transaction.schema(), sink)),
                    callbacks);
        });
    }
}
