package dev.millrace.plugins;

import dev.millrace.api.load.Filter;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.PageConsumer;
import dev.millrace.api.page.Schema;
import java.io.IOException;
import java.util.Optional;

/**
 * A filter plugin, in Java or Ruby, with an instance for each task.
 *
 * @param name what messages call the source of the rows that the plugin gives
 */
public record PluginFilter(String name, Schema schema, PluginTransaction transaction, Opener opener)
        implements Filter.Stage {
    /** Makes a task's instance, which gives its rows to a consumer before each of its calls returns. */
    public interface Opener {
        PluginInstance open(PageConsumer given) throws IOException;
    }

    @Override
    public boolean isOrdered() {
        return true;
    }

    @Override
    public Page apply(Page page) {
        throw new IllegalStateException("an ordered stage works only for a task");
    }

    @Override
    public Filter.Stage forTask() throws IOException {
        FilteredPages given = new FilteredPages(schema, name);
        return new ForTask(schema, opener.open(given), given);
    }

    @Override
    public void committed() throws IOException {
        transaction.commit();
    }

    @Override
    public void close() {
        transaction.close();
    }

    private record ForTask(Schema schema, PluginInstance plugin, FilteredPages given) implements Filter.Stage {
        @Override
        public Page apply(Page page) throws IOException {
            if (page.size() > 0) {
                plugin.add(page);
            }
            return given.takeFor(page);
        }

        @Override
        public Optional<Page> finish() throws IOException {
            plugin.finish();
            return Optional.of(given.take());
        }
    }
}
