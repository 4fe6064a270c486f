package dev.millrace.plugins.embulk;

import dev.millrace.api.load.Filter;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.Schema;
import dev.millrace.plugins.FilteredPages;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.embulk.spi.FilterPlugin;
import org.embulk.spi.PageImpl;
import org.embulk.spi.PageOutput;

/** A filter plugin, which is opened once for each task and gets that task's pages in order. */
record HostedFilter(HostedPlugin<FilterPlugin> plugin) implements Filter {
    @Override
    public Stage bind(Schema input) throws IOException {
        org.embulk.spi.Schema columns = Schemas.toEmbulk(input);
        Transaction transaction = Transaction.begin(
                plugin, columns, open -> plugin.instance().transaction(plugin.config(), columns, open::await));
        Schema schema = Schemas.fromEmbulk(transaction.schema());
        return new Stage() {
            @Override
            public Schema schema() {
                return schema;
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
            public Stage forTask() throws IOException {
                FilteredPages given = new FilteredPages(schema, plugin.title());
                PageSink sink = new PageSink(plugin.title(), given, new Callbacks());
                return new ForTask(
                        plugin,
                        schema,
                        plugin.call(
                                () -> plugin.instance().open(transaction.task(), columns, transaction.schema(), sink)),
                        given);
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

    private record ForTask(HostedPlugin<?> plugin, Schema schema, PageOutput pages, FilteredPages given)
            implements Stage {
        @Override
        public Page apply(Page page) throws IOException {
            if (page.size() > 0) {
                plugin.run(() -> pages.add(new PageImpl(page)));
            }
            return given.takeFor(page);
        }

        @Override
        public Optional<Page> finish() throws IOException {
            plugin.run(pages::finish);
            plugin.run(pages::close);
            return Optional.of(given.take());
        }
    }
}
