package dev.millrace.agent.takeover;

import dev.millrace.api.Batch;
import dev.millrace.api.HeaderValues;
import dev.millrace.api.path.PathTemplate;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * The event times at which batches of one stream ended that no sink will see, because all their events were dropped. Such a
 * time counts only once everything before it is delivered.
 */
final class EventTimeline {
    /** How many events at the end of a batch must have reached a time. One event with a wrong date then proves nothing. */
    private static final int WITNESSES = 3;

    private static final int MAX_MARKS = 1024;

    /** Maps the offset after a batch to its time. */
    private final NavigableMap<Long, Long> marks = new TreeMap<>();

    /** Returns the event time at the end of a batch, or 0. It is never later than the batch's arrival. */
    static long timeAtEnd(Batch batch) {
        HeaderValues times = batch.header(PathTemplate.TIMESTAMP);
        long time = batch.size() == 0 ? 0 : batch.arrival();
        for (int event = Math.max(0, batch.size() - WITNESSES); event < batch.size(); event++) {
            time = Math.min(time, times.number(event));
        }
        return Math.max(0, time);
    }

    void add(long endOffset, long time) {
        if (marks.size() == MAX_MARKS) {
            // Forgetting a mark only delays the event time until the next one.
            marks.pollLastEntry();
        }
        marks.put(endOffset, time);
    }

    /** Removes the marks up to an offset, and returns the latest of their times, or 0. */
    long advanceTo(long deliveredOffset) {
        Map<Long, Long> passed = marks.headMap(deliveredOffset, true);
        long time = passed.values().stream().reduce(0L, Math::max);
        passed.clear();
        return time;
    }
}
