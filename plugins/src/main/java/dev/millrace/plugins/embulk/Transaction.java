package dev.millrace.plugins.embulk;

import dev.millrace.api.Threads;
import dev.millrace.api.load.Data;
import dev.millrace.bulk.SchemaData;
import dev.millrace.plugins.PluginTransaction;
import dev.millrace.plugins.SharedFacts;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.embulk.config.ConfigDiff;
import org.embulk.config.TaskReport;
import org.embulk.config.TaskSource;
import org.jspecify.annotations.Nullable;

/** A plugin's {@code transaction} method, which waits in its callback on a thread of its own while the tasks run. */
final class Transaction implements PluginTransaction {
    private static final org.embulk.spi.Schema NO_SCHEMA = new org.embulk.spi.Schema(List.of());

    /** Calls a plugin's {@code transaction} with a callback that calls one of the {@code await} methods. */
    interface Body {
        void run(Transaction transaction) throws Exception;
    }

    /** What the plugin has passed to its callback. */
    private record Begun(TaskSource task, org.embulk.spi.Schema schema, int taskCount) {}

    private final HostedPlugin<?> plugin;
    private final CompletableFuture<Begun> begun = new CompletableFuture<>();
    private final CompletableFuture<List<TaskReport>> reports = new CompletableFuture<>();
    private final CompletableFuture<Data> ended = new CompletableFuture<>();
    private Data diff = Data.NONE;

    private Transaction(HostedPlugin<?> plugin) {
        this.plugin = plugin;
    }

    /** Returns once the plugin has called back. On a cluster's executor it runs nothing, and gives what the coordinator got. */
    static Transaction begin(HostedPlugin<?> plugin, Body body) throws IOException {
        return begin(plugin, NO_SCHEMA, body);
    }

    /** Works like {@link #begin(HostedPlugin, Body)}, for a plugin that is given these columns. */
    static Transaction begin(HostedPlugin<?> plugin, org.embulk.spi.Schema input, Body body) throws IOException {
        Transaction transaction = new Transaction(plugin);
        String key = SharedFacts.key(
                plugin.title(),
                plugin.options(),
                input.getColumns().stream().map(org.embulk.spi.Column::getName).toList());
        if (SharedFacts.isAdopted()) {
            Data begun = SharedFacts.get(key);
            transaction.begun.complete(new Begun(
                    ConfigTree.copyOf(begun.data("task").values()),
                    Schemas.toEmbulk(SchemaData.decode(begun.list("columns"))),
                    0));
            transaction.ended.complete(Data.NONE);
        } else {
            Threads.daemon("transaction", () -> transaction.run(body)).start();
            Begun begun = join(transaction.begun);
            SharedFacts.put(
                    key,
                    Data.NONE
                            .with("task", ConfigTree.copyOf(begun.task()).toData())
                            .with(
                                    "columns",
                                    SchemaData.encode(
                                            Schemas.fromEmbulk(begun.schema()).fields())));
        }
        return transaction;
    }

    private void run(Body body) {
        try {
            plugin.run(() -> body.run(this));
            begun.completeExceptionally(
                    new IOException(plugin.title() + " ended its transaction without running the load"));
            ended.complete(diff);
        } catch (IOException | RuntimeException | Error e) {
            begun.completeExceptionally(e);
            ended.completeExceptionally(e);
        }
    }

    List<TaskReport> await(TaskSource task) {
        return await(task, NO_SCHEMA, 0);
    }

    List<TaskReport> await(TaskSource task, int taskCount) {
        return await(task, NO_SCHEMA, taskCount);
    }

    List<TaskReport> await(TaskSource task, org.embulk.spi.Schema schema) {
        return await(task, schema, 0);
    }

    List<TaskReport> await(TaskSource task, org.embulk.spi.Schema schema, int taskCount) {
        if (!begun.complete(new Begun(task, schema, taskCount))) {
            throw new IllegalStateException("it runs its tasks twice in one transaction");
        }
        return new ArrayList<>(reports.join());
    }

    /** Keeps the diff that the plugin has returned. */
    void returned(@Nullable ConfigDiff result) {
        diff = ConfigTree.copyOf(result).toData();
    }

    TaskSource task() {
        return begun.join().task();
    }

    org.embulk.spi.Schema schema() {
        return begun.join().schema();
    }

    int taskCount() {
        return begun.join().taskCount();
    }

    /** Lets the callback return the tasks' reports, and returns the plugin's diff. */
    Data commit(List<Data> taskReports) throws IOException {
        reports.complete(taskReports.stream()
                .<TaskReport>map(report -> ConfigTree.copyOf(report.values()))
                .toList());
        return join(ended);
    }

    @Override
    public void commit() throws IOException {
        commit(List.of());
    }

    /** Makes the callback throw, unless the transaction is committed, and waits until the plugin has dealt with that. */
    @Override
    public void close() {
        reports.completeExceptionally(new IllegalStateException("the load has failed"));
        ended.exceptionally(expected -> Data.NONE).join();
    }

    private static <T> T join(CompletableFuture<T> future) throws IOException {
        try {
            return future.join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof RuntimeException unchecked) {
                throw unchecked;
            }
            throw e.getCause() instanceof IOException failure ? failure : new IOException(e.getCause());
        }
    }
}
