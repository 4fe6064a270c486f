package dev.millrace.plugins.ruby;

import dev.millrace.api.load.Filter;
import dev.millrace.api.load.Formatter;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.Schema;
import dev.millrace.plugins.PluginFilter;
import dev.millrace.plugins.PluginFormat;
import dev.millrace.plugins.PluginInstance;
import dev.millrace.plugins.PluginTransaction;
import java.io.Flushable;
import java.io.IOException;
import java.util.List;

/** The transaction of a Ruby filter or formatter. */
record RubyStage(RubyHost.Transaction transaction) implements PluginTransaction {
    Filter.Stage asFilter(String name) {
        Schema schema = new Schema(transaction.columns());
        return new PluginFilter(name, schema, this, given -> {
            RubyRows rows = new RubyRows(schema, name, given);
            return new Instance(transaction.open(0, rows, null), rows::flush);
        });
    }

    Formatter.Format asFormat() {
        return new PluginFormat(this, out -> new Instance(transaction.open(0, null, out), () -> {}));
    }

    @Override
    public void commit() throws IOException {
        transaction.commit(List.of());
    }

    @Override
    public void close() {
        transaction.close();
    }

    /** Flushes what the plugin has given after each call. */
    private record Instance(RubyHost.Instance plugin, Flushable given) implements PluginInstance {
        @Override
        public void add(Page page) throws IOException {
            plugin.add(page);
            given.flush();
        }

        @Override
        public void finish() throws IOException {
            plugin.finish();
            given.flush();
        }
    }
}
