package dev.millrace.bulk.run;

import dev.millrace.api.load.Input;
import dev.millrace.api.load.Output;
import dev.millrace.bulk.LoadConfig;
import dev.millrace.records.FilterChain;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Where the tasks of a run are executed: in this process, or on a cluster. */
interface TaskExecutor extends Closeable {
    /**
     * The parts of a run that the coordinator has opened.
     *
     * @param stagedRejects takes the staged file of rejected rows for each task that was begun, whether or not it succeeded
     */
    record Work(
            Input.Plan plan,
            FilterChain filters,
            Output.Job job,
            Output.Load load,
            Map<Integer, String> stagedRejects) {}

    /** Returns the plan with tasks of the size that suits this executor. */
    Input.Plan resize(Input.Plan plan) throws IOException;

    /** Runs tasks. When it returns or throws, none of them is running any more. */
    void run(Work work, List<TaskSpec> tasks, TaskRunner.Listener listener) throws IOException;

    @Override
    default void close() throws IOException {}

    static TaskExecutor of(LoadConfig config, LoadState state, Meter meter, Messages messages) throws IOException {
        Optional<Cluster> cluster = config.cluster();
        return cluster.isPresent()
                ? new ClusterExecutor(cluster.get(), config, state, meter, messages)
                : new Local(config, meter);
    }

    /** Runs tasks on this process's own threads. One task can use every core, so no task is split. */
    record Local(LoadConfig config, Meter meter) implements TaskExecutor {
        @Override
        public Input.Plan resize(Input.Plan plan) {
            return config.output().prefersLargeTasks() ? new CombinedPlan(plan, config.taskBytes(), 0) : plan;
        }

        @Override
        public void run(Work work, List<TaskSpec> tasks, TaskRunner.Listener listener) throws IOException {
            RejectFiles rejects =
                    new RejectFiles(config.rejectFolder(), work.job().owner());
            TaskRunner runner =
                    new TaskRunner(work.plan(), work.filters(), work.load(), rejects, config.rejectLimit(), meter);
            try {
                runner.run(tasks, config.threads(), listener);
            } finally {
                work.stagedRejects().putAll(runner.stagedRejects());
            }
        }
    }
}
