package dev.millrace.agent.takeover;

import dev.millrace.api.Batch;
import dev.millrace.api.OffsetRanges;
import dev.millrace.api.Span;
import dev.millrace.api.takeover.Delivery;
import dev.millrace.api.takeover.EventCounts;
import java.util.List;

/** What one sink has written of one stream since its last commit. */
final class UncommittedEvents {
    private final OffsetRanges offsets = new OffsetRanges(0);
    private long events;
    private long deadLetters;
    private long eventTime;

    void add(Batch batch, Span span) {
        offsets.add(span.from(), span.to());
        events += batch.size();
        eventTime = Math.max(eventTime, EventTimeline.timeAtEnd(batch));
    }

    /** Counts events that were added before, or are being written, as dead letters. */
    void countDeadLetters(int count) {
        deadLetters += count;
    }

    /** Takes events that gave no output off those that count as written. */
    void countFiltered(int count) {
        events -= count;
    }

    /** Returns a delivery with these events added, as the share of one sink in one epoch. */
    Delivery addTo(Delivery before, long epoch, String sink, long now) {
        EventCounts counts = before.counts()
                .plus(new EventCounts.Share(epoch, sink, Math.max(0, events - deadLetters), deadLetters));
        return before.merge(new Delivery(before.lineage(), epoch, offsets.ranges(), List.of(), counts, now, eventTime));
    }
}
