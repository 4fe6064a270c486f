package dev.millrace.plugins.embulk;

import dev.millrace.api.load.Formatter;
import dev.millrace.api.page.Schema;
import dev.millrace.plugins.PluginFormat;
import java.io.IOException;
import org.embulk.spi.FormatterPlugin;

/** A formatter plugin, which is opened once for each file. */
record HostedFormatter(HostedPlugin<FormatterPlugin> plugin) implements Formatter {
    @Override
    public Format bind(Schema schema) throws IOException {
        org.embulk.spi.Schema columns = Schemas.toEmbulk(schema);
        Transaction transaction =
                Transaction.begin(plugin, open -> plugin.instance().transaction(plugin.config(), columns, open::await));
        return new PluginFormat(transaction, out -> {
            Callbacks callbacks = new Callbacks();
            return new HostedInstance(
                    plugin,
                    plugin.call(() ->
                            plugin.instance().open(transaction.task(), columns, new StreamOutput(out, callbacks))),
                    callbacks);
        });
    }
}
