package dev.millrace.plugins.ruby;

import dev.millrace.api.load.Filter;
import dev.millrace.api.page.Origin;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.Schema;
import java.io.IOException;
import java.util.ArrayList;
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
        return new ForTask(name, schema(), transaction);
    }

    @Override
    public void committed() throws IOException {
        transaction.commit(List.of());
    }

    @Override
    public void close() {
        transaction.close();
    }

    /** The filter's instance for one task. A plugin can add and drop rows, so its output rows get new row numbers. */
    private static final class ForTask implements Filter.Stage {
        private final String name;
        private final Schema schema;
        private final List<Page> given = new ArrayList<>();
        private final RubyRows rows;
        private final RubyHost.Instance plugin;
        private long count;

        ForTask(String name, Schema schema, RubyHost.Transaction transaction) throws IOException {
            this.name = name;
            this.schema = schema;
            rows = new RubyRows(schema, name, piece -> given.add(piece.read()));
            plugin = transaction.open(0, rows, null);
        }

        @Override
        public Schema schema() {
            return schema;
        }

        @Override
        public Page apply(Page page) throws IOException {
            if (page.size() > 0) {
                plugin.add(page);
            }
            Page result = collect();
            result.rejected().addAll(page.rejected());
            return result;
        }

        @Override
        public Optional<Page> finish() throws IOException {
            plugin.finish();
            return Optional.of(collect());
        }

        private Page collect() throws IOException {
            rows.flush();
            Page all = new Page(schema, given.stream().mapToInt(Page::size).sum(), new Origin.Counted(name, count));
            for (Page page : given) {
                for (int from = 0; from < page.size(); from++) {
                    int row = all.beginRow();
                    for (int column = 0; column < schema.size(); column++) {
                        all.column(column).set(row, page.column(column).get(from));
                    }
                    all.endRow(row, row);
                }
            }
            given.clear();
            count += all.size();
            return all;
        }
    }
}
