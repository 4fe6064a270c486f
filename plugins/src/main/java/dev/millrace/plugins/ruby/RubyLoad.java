package dev.millrace.plugins.ruby;

import dev.millrace.api.load.Data;
import dev.millrace.api.load.Output;
import dev.millrace.api.page.Page;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** A Ruby output during one run. */
record RubyLoad(RubyHost.Transaction transaction) implements Output.Load {
    @Override
    public Output.Writer open(int task) throws IOException {
        RubyHost.Instance plugin = transaction.open(task, null, null);
        return new Output.Writer() {
            private Data report = Data.NONE;

            @Override
            public Step encode(Page page) {
                return () -> plugin.add(page);
            }

            @Override
            public void finish() throws IOException {
                report = new Data(plugin.finish());
            }

            @Override
            public Data report() {
                return report;
            }

            @Override
            public void close() throws IOException {
                plugin.abandon();
            }
        };
    }

    /** No task can be resumed: the failed run's transaction raised an error, and may have dropped what its tasks wrote. */
    @Override
    public boolean holds(Data report) {
        return false;
    }

    @Override
    public Data commit(List<Data> reports) throws IOException {
        return new Data(transaction.commit(
                reports.stream().<Map<String, ?>>map(Data::values).toList()));
    }

    @Override
    public void close() {
        transaction.close();
    }
}
