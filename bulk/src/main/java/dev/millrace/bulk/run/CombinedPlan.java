package dev.millrace.bulk.run;

import dev.millrace.api.load.Data;
import dev.millrace.api.load.Input;
import dev.millrace.api.page.PageConsumer;
import dev.millrace.api.page.Schema;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * A plan whose small tasks are combined, for an output that makes a file of each task. The groups depend only on the tasks, so a
 * resumed run finds the same ones.
 */
record CombinedPlan(Input.Plan plan) implements Input.Plan {
    /** Tasks are combined up to about this many bytes of input. */
    private static final long TARGET_BYTES = 128 << 20;

    /** The key of the list in a combined task, and in its report. */
    private static final String COMBINED = "combined";

    @Override
    public List<Data> tasks() {
        List<Data> single = plan.tasks();
        long total = single.stream()
                .mapToLong(task -> Math.min(TARGET_BYTES, plan.bytes(task)))
                .sum();
        if (total == 0) {
            return single;
        }
        // Groups of equal size keep the last one from being tiny.
        long target = total / ((total + TARGET_BYTES - 1) / TARGET_BYTES);
        List<Data> tasks = new ArrayList<>();
        List<Data> group = new ArrayList<>();
        long bytes = 0;
        for (Data task : single) {
            group.add(task);
            bytes += plan.bytes(task);
            if (bytes > target) {
                tasks.add(combine(group));
                group.clear();
                bytes = 0;
            }
        }
        return group.isEmpty()
                ? tasks
                : Stream.concat(tasks.stream(), Stream.of(combine(group))).toList();
    }

    private static Data combine(List<Data> group) {
        return group.size() == 1
                ? group.get(0)
                : Data.NONE.with(COMBINED, group.stream().map(Data::values).toList());
    }

    private static List<Data> split(Data combined) {
        return combined.has(COMBINED) ? combined.list(COMBINED) : List.of(combined);
    }

    private static List<Data> splitAll(List<Data> reports) {
        return reports.stream().flatMap(report -> split(report).stream()).toList();
    }

    /** Reads a task that may be a combined one. */
    static Data read(Input.TaskReader reader, Data task, PageConsumer consumer) throws IOException {
        List<Data> reports = new ArrayList<>();
        for (Data single : split(task)) {
            reports.add(reader.read(single, consumer));
        }
        return combine(reports);
    }

    @Override
    public Data read(Data task, PageConsumer consumer) throws IOException {
        return read(plan, task, consumer);
    }

    @Override
    public Schema schema() {
        return plan.schema();
    }

    @Override
    public Data shared() {
        return plan.shared();
    }

    @Override
    public long bytes(Data task) {
        return split(task).stream().mapToLong(plan::bytes).sum();
    }

    @Override
    public Data diff(List<Data> reports) {
        return plan.diff(splitAll(reports));
    }

    @Override
    public Data committed(List<Data> reports) throws IOException {
        return plan.committed(splitAll(reports));
    }
}
