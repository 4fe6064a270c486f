package dev.millrace.channels.file;

import dev.millrace.api.Numbers;
import dev.millrace.api.OffsetRanges;
import dev.millrace.channels.BufferedBatch;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads undelivered events back from the segments by their numbers, which must ascend. Not thread-safe. */
final class BacklogReader implements Closeable {
    /**
     * The result of one read.
     *
     * @param loss the events before {@code batches} that cannot be read, if any
     * @param next the number of the next event to read
     */
    record Chunk(@Nullable Loss loss, List<BufferedBatch> batches, long next) {}

    /**
     * The events with the numbers {@code [from, to)} are lost to damage.
     *
     * @param segment null if the segment that held them is missing
     * @param events how many of them were undelivered
     */
    record Loss(@Nullable Segment segment, long from, long to, long events) {
        String describe() {
            return Numbers.count(events, "event") + " cannot be read from "
                    + (segment == null ? "a segment that is missing" : segment.file());
        }
    }

    private final List<Segment> segments;
    private final OffsetRanges delivered;
    private @Nullable SegmentReader reader;

    /**
     * Creates a reader that opens no file until it reads.
     *
     * @param segments a live view of the log's segments, oldest first
     * @param delivered the events to skip. Those that were delivered when the log was opened are enough, since any other
     *     has to pass through the buffer before it can be delivered
     */
    BacklogReader(List<Segment> segments, OffsetRanges delivered) {
        this.segments = segments;
        this.delivered = delivered.copy();
    }

    /**
     * Reads the first undamaged record that has events numbered {@code from} or higher.
     *
     * @param end the number after that of the last event that has been forced to disk
     */
    Chunk read(long from, long end) throws IOException {
        Segment segment = null;
        long segmentEnd = end;
        for (Segment next : segments) {
            if (next.firstEvent() > from) {
                segmentEnd = Math.min(end, next.firstEvent());
                break;
            }
            segment = next;
        }
        BufferedBatch found = null;
        try {
            found = segment == null ? null : find(segment, from, segmentEnd);
        } finally {
            // After a miss or an error, such as a lack of descriptors, the reader may have passed records that a later
            // read needs. That read must start from the beginning of the segment.
            if (found == null) {
                close();
            }
        }
        long lostUntil = found == null ? segmentEnd : found.number();
        return new Chunk(
                lostUntil > from ? new Loss(segment, from, lostUntil, delivered.countMissing(from, lostUntil)) : null,
                found == null ? List.of() : found.without(delivered),
                delivered.nextMissing(found == null ? segmentEnd : found.end()));
    }

    /**
     * Reads the events with these numbers out of turn, and makes later reads skip them. Those that are lost to damage are
     * left for {@link #read} to report.
     */
    void extract(OffsetRanges numbers, Consumer<List<BufferedBatch>> receiver) throws IOException {
        OffsetRanges found = new OffsetRanges(0);
        long next = 0;
        for (OffsetRanges.Range range : numbers.ranges()) {
            for (next = Math.max(next, range.from()); next < range.to(); ) {
                Chunk chunk = read(next, numbers.end());
                List<BufferedBatch> batches = chunk.batches().stream()
                        .flatMap(batch -> batch.within(numbers).stream())
                        .toList();
                batches.forEach(batch -> found.add(batch.number(), batch.end()));
                receiver.accept(batches);
                next = chunk.next();
            }
        }
        close();
        found.ranges().forEach(range -> delivered.add(range.from(), range.to()));
    }

    /** The number of the first event that is not skipped. */
    long first() {
        return delivered.low();
    }

    private @Nullable BufferedBatch find(Segment segment, long from, long end) throws IOException {
        if (reader == null || !reader.segment().equals(segment)) {
            close();
            reader = new SegmentReader(segment);
        }
        for (SegmentReader.RawRecord record; (record = reader.next()) != null; ) {
            DataInputStream in = record.open();
            if (LogRecord.read(in) instanceof LogRecord.Events events
                    && events.count() > 0
                    && events.first() + events.count() > from) {
                return events.first() < end ? events.readBatch(in) : null;
            }
        }
        return null;
    }

    /** Closes the files of a segment, if they are open. */
    void release(Segment segment) throws IOException {
        if (reader != null && reader.segment().equals(segment)) {
            close();
        }
    }

    /** Closes the open segment. A later read opens one again. */
    @Override
    public void close() throws IOException {
        try (SegmentReader closing = reader) {
            reader = null;
        }
    }
}
