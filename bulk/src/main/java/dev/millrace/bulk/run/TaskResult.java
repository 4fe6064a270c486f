package dev.millrace.bulk.run;

import dev.millrace.api.load.Data;

/**
 * What a task that has succeeded returns to the coordinator.
 *
 * @param task the task as the input's plan describes it
 * @param input the input's report
 * @param output the output's report
 * @param rejects the path of the staged file of rejected rows, or an empty string if there are none
 */
record TaskResult(Data task, Data input, Data output, Counts counts, String rejects) {
    static TaskResult of(Data stored) {
        return new TaskResult(
                stored.data("task"),
                stored.data("input"),
                stored.data("output"),
                new Counts(stored.number("read"), stored.number("written"), stored.number("rejected")),
                stored.text("rejects"));
    }

    Data toData() {
        return Data.NONE
                .with("input", input)
                .with("output", output)
                .with("read", counts.read())
                .with("rejected", counts.rejected())
                .with("rejects", rejects)
                .with("task", task)
                .with("written", counts.written());
    }
}
