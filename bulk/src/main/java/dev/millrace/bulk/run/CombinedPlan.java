package dev.millrace.bulk.run;

import dev.millrace.api.load.Data;
import dev.millrace.api.load.Input;
import dev.millrace.api.page.PageConsumer;
import dev.millrace.api.page.Schema;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * A plan whose small tasks are combined. The groups depend only on the tasks, so a resumed run finds the same ones.
 *
 * @param targetBytes tasks are combined up to about this many bytes of input
 * @param overhead what it costs to begin a task, as a number of bytes
 */
record CombinedPlan(Input.Plan plan, long targetBytes, long overhead) implements Input.Plan {
    /** The key of the list in a combined task, and in its report. */
    private static final String COMBINED = "combined";

    @Override
    public List<Data> tasks() {
        List<Data> single = plan.tasks();
        if (single.stream().allMatch(task -> plan.bytes(task) == 0)) {
            return single;
        }
        // Groups of equal size keep the last one from being tiny.
        long total = single.stream().mapToLong(this::cost).sum();
        long target = total / ((total + targetBytes - 1) / targetBytes);
        List<Data> tasks = new ArrayList<>();
        List<Data> group = new ArrayList<>();
        long bytes = 0;
        for (Data task : single) {
            if (!group.isEmpty() && 2 * bytes + cost(task) > 2 * target) {
                tasks.add(combine(group));
                group.clear();
                bytes = 0;
            }
            group.add(task);
            bytes += cost(task);
        }
        tasks.add(combine(group));
        return tasks;
    }

    private long cost(Data task) {
        return Math.min(targetBytes, plan.bytes(task) + overhead);
    }

    private static Data combine(List<Data> group) {
        return group.size() == 1
                ? group.get(0)
                : Data.NONE.with(COMBINED, group.stream().map(Data::values).toList());
    }

    private static List<Data> parts(Data combined) {
        return combined.has(COMBINED) ? combined.list(COMBINED) : List.of(combined);
    }

    private static List<Data> splitAll(List<Data> reports) {
        return reports.stream().flatMap(report -> parts(report).stream()).toList();
    }

    /** Reads a task that may be a combined one. */
    static Data read(Input.TaskReader reader, Data task, PageConsumer consumer) throws IOException {
        List<Data> reports = new ArrayList<>();
        for (Data single : parts(task)) {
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
        return parts(task).stream().mapToLong(plan::bytes).sum();
    }

    @Override
    public Data diff(List<Data> reports) {
        return plan.diff(splitAll(reports));
    }

    @Override
    public Data committed(List<Data> reports) throws IOException {
        return plan.committed(splitAll(reports));
    }

    @Override
    public boolean isRepeatable() {
        return plan.isRepeatable();
    }
}
