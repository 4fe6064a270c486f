package dev.millrace.tables;

import dev.millrace.api.Batch;
import dev.millrace.api.Metric;
import dev.millrace.api.Rejects;
import dev.millrace.api.Span;
import dev.millrace.api.sink.SinkContext;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The events that a sink could not make rows of, and the members that no column took. They are reported only once the other rows
 * are written, so that a retry does not repeat them.
 */
public final class PendingRejects {
    private static final Metric UNUSED_MEMBERS = Metric.counter("UnusedMemberCount");

    private final List<Rejects> rejects = new ArrayList<>();
    private final Map<Span, Integer> filtered = new HashMap<>();
    private long bytes;
    private long unusedMembers;

    /** Notes those of a slice of a batch. */
    public void add(EventRows rows, Batch whole) {
        rows.rejects().ifPresent(bad -> add(bad, whole));
        unusedMembers += rows.unusedMembers();
        int dropped = rows.countFiltered();
        Span span = whole.span();
        if (dropped > 0 && span != null) {
            filtered.merge(span, dropped, Integer::sum);
        }
    }

    public void add(Rejects bad, Batch whole) {
        rejects.add(bad);
        bytes += whole.bytes();
    }

    /** Returns the bytes of the batches that they keep in memory. */
    public long bytes() {
        return bytes;
    }

    public void report(SinkContext context) throws IOException {
        for (Rejects bad : rejects) {
            bad.deadLetter(context);
        }
        context.counter(UNUSED_MEMBERS).inc(unusedMembers);
        filtered.forEach(context::filtered);
        filtered.clear();
        rejects.clear();
        bytes = 0;
        unusedMembers = 0;
    }
}
