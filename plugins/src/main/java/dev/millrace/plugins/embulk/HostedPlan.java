package dev.millrace.plugins.embulk;

import dev.millrace.api.load.Data;
import dev.millrace.api.load.Input;
import dev.millrace.api.page.PageConsumer;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.embulk.config.TaskReport;
import org.jspecify.annotations.Nullable;

/** The tasks of a hosted input. They are known only by their numbers, because a plugin's task often holds a password. */
abstract class HostedPlan implements Input.Plan {
    /**
     * A plugin gives its diff, and may acknowledge what it has read, only once its transaction returns. A run that is killed
     * just before that must not be followed silently by one that loads the rows again.
     */
    static final Optional<String> LAST_STEP = Optional.of("input plugin's commit, which records what was read,");

    private static final String INDEX = "index";

    private final TaskTransaction tasks;

    HostedPlan(TaskTransaction tasks) {
        this.tasks = tasks;
    }

    /** Runs one task, and returns the plugin's report. */
    abstract @Nullable TaskReport run(Transaction transaction, int index, PageConsumer consumer) throws IOException;

    @Override
    public List<Data> tasks() {
        return IntStream.range(0, tasks.transaction().taskCount())
                .mapToObj(index -> Data.NONE.with(INDEX, index))
                .toList();
    }

    @Override
    public Data read(Data task, PageConsumer consumer) throws IOException {
        int index = (int) task.number(INDEX);
        return tasks.succeeded(index, run(tasks.transaction(), index, consumer));
    }

    @Override
    public Data committed(List<Data> reports) throws IOException {
        return tasks.commit(reports);
    }

    @Override
    public void close() {
        tasks.close();
    }
}
