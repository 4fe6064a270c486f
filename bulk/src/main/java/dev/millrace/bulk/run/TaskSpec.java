package dev.millrace.bulk.run;

import dev.millrace.api.load.Data;
import dev.millrace.api.load.Input;
import java.util.List;
import java.util.stream.IntStream;

/**
 * All that a {@link TaskRunner} needs to know about a task, apart from the config. It is plain data without secrets, so it
 * can be sent to another process.
 *
 * @param index the task's place among the {@code count} tasks of the run
 * @param task the task as the input's plan describes it
 * @param shared what the plan has found out for all tasks
 * @param owner goes into the names of what the task stages
 */
record TaskSpec(int index, int count, Data task, Data shared, String owner, boolean incremental) {
    static List<TaskSpec> allOf(Input.Plan plan, String owner, boolean incremental) {
        List<Data> tasks = plan.tasks();
        Data shared = plan.shared();
        return IntStream.range(0, tasks.size())
                .mapToObj(index -> new TaskSpec(index, tasks.size(), tasks.get(index), shared, owner, incremental))
                .toList();
    }
}
