package dev.millrace.simulator.group;

import dev.millrace.api.Batch;
import dev.millrace.api.BatchBuilder;
import dev.millrace.api.takeover.Lineage;
import dev.millrace.simulator.plan.SourcePlan;

/** The content of the events. Each names the lineage in which it was read, since a reset delivers an offset once more. */
public final class Topic {
    private static final String FILTERED = "filtered";

    private Topic() {}

    public static Batch read(Lineage lineage, long from, long to, long now) {
        BatchBuilder batch = new BatchBuilder();
        for (long offset = from; offset < to; offset++) {
            batch.add(body(lineage, offset)).header("key", key(offset)).header("timestamp", Long.toString(now));
        }
        return batch.build(now);
    }

    /** What the source's interceptor does. */
    public static Batch filter(Batch batch) {
        return batch.filter(i -> !batch.text(i).endsWith(FILTERED));
    }

    static String body(Lineage lineage, long offset) {
        return lineage.partition() + "/" + lineage.id() + "/" + offset + ":"
                + (isFiltered(offset) ? FILTERED : key(offset).repeat(scatter(offset) % 200));
    }

    static boolean isFiltered(long offset) {
        return scatter(offset) % 7 == 0;
    }

    static String key(long offset) {
        return SourcePlan.KEYS.get(scatter(offset) % SourcePlan.KEYS.size());
    }

    private static int scatter(long offset) {
        return (int) (((offset + 1) * 0x9E3779B97F4A7C15L) >>> 40);
    }
}
