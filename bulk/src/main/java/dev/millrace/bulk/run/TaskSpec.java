package dev.millrace.bulk.run;

import dev.millrace.api.load.Data;
import dev.millrace.api.load.Input;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A task, as plain data without secrets.
 *
 * @param index the task's place among the tasks of the run
 * @param task the task as the input's plan describes it
 */
record TaskSpec(int index, Data task) {
    static List<TaskSpec> allOf(Input.Plan plan) {
        List<Data> tasks = plan.tasks();
        return IntStream.range(0, tasks.size())
                .mapToObj(index -> new TaskSpec(index, tasks.get(index)))
                .toList();
    }

    static TaskSpec of(Data data) {
        return new TaskSpec((int) data.number("index"), data.data("task"));
    }

    Data toData() {
        return Data.NONE.with("index", index).with("task", task);
    }
}
