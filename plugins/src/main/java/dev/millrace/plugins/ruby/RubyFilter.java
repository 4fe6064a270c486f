package dev.millrace.plugins.ruby;

import dev.millrace.api.load.Filter;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.Schema;
import dev.millrace.plugins.FilteredPages;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** A Ruby filter, with an instance for each task. */
record RubyFilter(String name, RubyHost.Transaction transaction) implements Filter.Stage {
    @Override
    public Schema schema() {
        return new Schema(transaction.columns());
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
        FilteredPages given = new FilteredPages(schema(), name);
        RubyRows rows = new RubyRows(schema(), name, given);
        return new ForTask(schema(), transaction.open(0, rows, null), rows, given);
    }

    @Override
    public void committed() throws IOException {
        transaction.commit(List.of());
    }

    @Override
    public void close() {
        transaction.close();
    }

    /** The filter's instance for one task. */
    private record ForTask(Schema schema, RubyHost.Instance plugin, RubyRows rows, FilteredPages given)
            implements Filter.Stage {
        @Override
        public Page apply(Page page) throws IOException {
            if (page.size() > 0) {
                plugin.add(page);
            }
            rows.flush();
            return given.takeFor(page);
        }

        @Override
        public Optional<Page> finish() throws IOException {
            plugin.finish();
            rows.flush();
            return Optional.of(given.take());
        }
    }
}
