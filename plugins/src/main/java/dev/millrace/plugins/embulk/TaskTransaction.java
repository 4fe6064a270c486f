package dev.millrace.plugins.embulk;

import dev.millrace.api.Failures;
import dev.millrace.api.config.ConfigException;
import dev.millrace.api.load.Data;
import dev.millrace.plugins.SharedFacts;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.IntStream;
import org.embulk.config.TaskReport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The transaction of an input or an output, whose tasks give reports, and whose plugin cleans up after it has ended. */
final class TaskTransaction implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(TaskTransaction.class);

    /** Calls the plugin's {@code cleanup} with the reports of the tasks that have succeeded. */
    interface Cleanup {
        void run(Transaction transaction, List<TaskReport> reports);
    }

    private final HostedPlugin<?> plugin;
    private final Transaction transaction;
    private final Cleanup cleanup;
    private final Map<Integer, TaskReport> succeeded = new ConcurrentSkipListMap<>();

    TaskTransaction(HostedPlugin<?> plugin, Transaction.Body body, Cleanup cleanup) throws IOException {
        this.plugin = plugin;
        this.cleanup = cleanup;
        transaction = Transaction.begin(plugin, body);
    }

    Transaction transaction() {
        return transaction;
    }

    /** Records that a task has succeeded, and returns its report. */
    Data succeeded(int task, @Nullable TaskReport report) {
        ConfigTree copy = ConfigTree.copyOf(report);
        succeeded.put(task, copy);
        return copy.toData();
    }

    /** Ends the transaction with the reports of all tasks, wherever those have run, and returns the plugin's diff. */
    Data commit(List<Data> reports) throws IOException {
        IntStream.range(0, reports.size())
                .forEach(task ->
                        succeeded.put(task, ConfigTree.copyOf(reports.get(task).values())));
        return transaction.commit(reports);
    }

    /** A failed cleanup is only logged, since it changes neither what was committed nor why the run failed. */
    @Override
    public void close() {
        transaction.close();
        try {
            if (!plugin.session().isPreview() && !SharedFacts.isAdopted()) {
                plugin.run(() -> cleanup.run(transaction, new ArrayList<>(succeeded.values())));
            }
        } catch (IOException | ConfigException e) {
            LOG.warn("In its cleanup, {}", Failures.describe(e));
        }
    }
}
