package dev.millrace.bulk.run;

import dev.millrace.api.load.Data;
import java.util.Map;
import java.util.TreeMap;

/**
 * A task that succeeded.
 *
 * @param rejects the staged file of its rejected rows, or nothing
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

    Map<String, Object> plain() {
        return new TreeMap<>(Map.of(
                "task",
                task.values(),
                "input",
                input.values(),
                "output",
                output.values(),
                "read",
                counts.read(),
                "written",
                counts.written(),
                "rejected",
                counts.rejected(),
                "rejects",
                rejects));
    }
}
