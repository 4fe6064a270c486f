package dev.millrace.plugins.embulk;

import dev.millrace.api.load.Data;
import dev.millrace.api.load.GuessResult;
import dev.millrace.api.load.Input;
import dev.millrace.api.page.PageConsumer;
import dev.millrace.api.page.Schema;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.embulk.config.TaskReport;
import org.embulk.spi.InputPlugin;
import org.jspecify.annotations.Nullable;

/** An input plugin that gives rows. */
record HostedInput(HostedPlugin<InputPlugin> hosted) implements Input {
    @Override
    public Optional<String> lastStep() {
        return HostedPlan.LAST_STEP;
    }

    @Override
    public GuessResult guess(long budget, List<String> guessers) throws IOException {
        return new GuessResult(
                ConfigTree.copyOf(hosted.call(() -> hosted.instance().guess(hosted.config())))
                        .toMap(),
                List.of());
    }

    @Override
    public Plan plan(Purpose purpose) throws IOException {
        HostedPlugin<InputPlugin> plugin = hosted.forPurpose(purpose);
        InputPlugin input = plugin.instance();
        TaskTransaction tasks = new TaskTransaction(
                plugin,
                open -> open.returned(input.transaction(plugin.config(), open::await)),
                (ended, reports) -> input.cleanup(ended.task(), ended.schema(), ended.taskCount(), reports));
        Schema schema = Schemas.fromEmbulk(tasks.transaction().schema());
        return new HostedPlan(tasks) {
            @Override
            public Schema schema() {
                return schema;
            }

            @Override
            @Nullable
            TaskReport run(Transaction transaction, int index, PageConsumer consumer) throws IOException {
                Callbacks callbacks = new Callbacks();
                PageSink sink = new PageSink(plugin.title(), consumer, callbacks);
                TaskReport report = plugin.call(() -> input.run(transaction.task(), transaction.schema(), index, sink));
                callbacks.rethrow();
                return report;
            }
        };
    }

    @Override
    public Optional<String> whyNotRemote(boolean sharesDisk) {
        return Optional.empty();
    }

    @Override
    public TaskReader attach(Purpose purpose, Data shared) throws IOException {
        return plan(purpose);
    }
}
