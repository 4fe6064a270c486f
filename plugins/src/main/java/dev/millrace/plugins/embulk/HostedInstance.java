package dev.millrace.plugins.embulk;

import dev.millrace.api.page.Page;
import dev.millrace.plugins.PluginInstance;
import java.io.IOException;
import org.embulk.spi.PageImpl;
import org.embulk.spi.PageOutput;

/** What a filter or a formatter plugin has opened for a task or a file. */
record HostedInstance(HostedPlugin<?> plugin, PageOutput pages, Callbacks callbacks) implements PluginInstance {
    @Override
    public void add(Page page) throws IOException {
        plugin.run(() -> pages.add(new PageImpl(page)));
    }

    @Override
    public void finish() throws IOException {
        plugin.run(pages::finish);
        plugin.run(pages::close);
        callbacks.rethrow();
    }
}
