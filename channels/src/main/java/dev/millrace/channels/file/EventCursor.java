package dev.millrace.channels.file;

import dev.millrace.api.Batch;
import dev.millrace.api.Span;
import dev.millrace.channels.BufferedBatch;
import dev.millrace.channels.Encoding;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads events from the segments by their numbers, in ascending order. Not thread-safe. */
final class EventCursor implements Closeable {
    /**
     * Where to read.
     *
     * @param segment null if the one that held these events is gone
     * @param end the number after the last event that counts in that segment
     */
    record Place(@Nullable Segment segment, long event, long end) {
        static Place of(long event, List<Segment> segments, long nextEvent) {
            int after = segments.size();
            while (after > 0 && segments.get(after - 1).firstEvent() > event) {
                after--;
            }
            return new Place(
                    after == 0 ? null : segments.get(after - 1),
                    event,
                    after == segments.size() ? nextEvent : segments.get(after).firstEvent());
        }

        String describeLoss(long events) {
            return events + " events cannot be read from "
                    + (segment == null ? "a segment that is missing" : segment.file());
        }
    }

    /**
     * What was found at a place.
     *
     * @param lostUntil the events from the place up to this number are lost to damage
     */
    record Found(long lostUntil, @Nullable BufferedBatch events) {}

    private @Nullable SegmentReader reader;

    /** The first record that has events at or after a place. */
    Found read(Place place) throws IOException {
        Segment segment = place.segment();
        if (reader == null || !reader.segment().equals(segment)) {
            close();
            reader = segment == null ? null : new SegmentReader(segment);
        }
        for (SegmentReader.Stored stored; reader != null && (stored = reader.next()) != null; ) {
            DataInputStream in = stored.open();
            if (LogRecord.read(in) instanceof LogRecord.Events events
                    && events.count() > 0
                    && events.first() + events.count() > place.event()) {
                if (events.first() >= place.end()) {
                    break;
                }
                Span span = events.span();
                Batch batch = Encoding.readEvents(in);
                return new Found(
                        Math.max(place.event(), events.first()),
                        new BufferedBatch(
                                events.source(),
                                span == null ? batch : StoredOffsets.restore(batch, span, in),
                                events.first()));
            }
        }
        // The next read begins afresh, since this one may have gone past records that were not forced yet.
        close();
        return new Found(place.end(), null);
    }

    /** Lets go of a segment that is about to be deleted. */
    void leave(Segment segment) throws IOException {
        if (reader != null && reader.segment().equals(segment)) {
            close();
        }
    }

    @Override
    public void close() throws IOException {
        try (SegmentReader closing = reader) {
            reader = null;
        }
    }
}
