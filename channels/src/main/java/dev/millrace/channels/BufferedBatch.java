package dev.millrace.channels;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.Batch;
import dev.millrace.api.OffsetRanges;
import dev.millrace.api.Span;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A batch in a channel's buffer.
 *
 * @param events null while they are in a {@link SpillFile}
 * @param arrival see {@link Batch#arrival()}
 * @param weight about how many bytes of heap it holds
 * @param number the number of its first event in the channel's log or saved backlog, or {@link #NOT_STORED}
 */
public record BufferedBatch(
        String source,
        @Nullable Batch events,
        @Nullable Span span,
        int size,
        long arrival,
        long weight,
        long number,
        SpillFile.@Nullable Extent spilled) {
    public static final long NOT_STORED = -1;

    /** About what this record and its span take. */
    private static final long SPILLED_WEIGHT = 256;

    public BufferedBatch(String source, Batch batch, long number) {
        this(source, batch, batch.weight(), number);
    }

    public BufferedBatch(String source, Batch batch, long weight, long number) {
        this(source, batch, batch.span(), batch.size(), batch.arrival(), weight, number, null);
    }

    /** Returns the events, which must be in memory. */
    public Batch batch() {
        return requireNonNull(events, "the batch is spilled");
    }

    /** Returns this batch without its events, which have been written to a spill file. */
    BufferedBatch spilledTo(SpillFile.Extent extent) {
        return new BufferedBatch(source, null, span, size, arrival, SPILLED_WEIGHT, number, extent);
    }

    /** Returns this batch with its events in memory. */
    public BufferedBatch loaded() throws IOException {
        return spilled == null ? this : new BufferedBatch(source, spilled.read(), number);
    }

    public static long countEvents(Collection<BufferedBatch> batches) {
        long events = 0;
        for (BufferedBatch batch : batches) {
            events += batch.size();
        }
        return events;
    }

    /** Returns the numbers of the events that are stored. */
    public static OffsetRanges numbers(Collection<BufferedBatch> batches) {
        OffsetRanges numbers = new OffsetRanges(0);
        batches.stream().filter(BufferedBatch::isStored).forEach(batch -> numbers.add(batch.number, batch.end()));
        return numbers;
    }

    /** The number that follows that of the last event. */
    public long end() {
        return number + size();
    }

    public boolean isStored() {
        return number != NOT_STORED;
    }

    /** Whether the events exist only here: their source cannot replay them, and the channel does not have them on disk. */
    public boolean isIrreplaceable() {
        return span == null && !isStored();
    }

    /** Returns some of the events. The weights of adjacent slices add up to exactly that of the whole. */
    BufferedBatch slice(int from, int to) {
        long share = weight * to / size() - weight * from / size();
        return new BufferedBatch(source, batch().slice(from, to), share, isStored() ? number + from : NOT_STORED);
    }

    /** Returns the runs of events whose numbers are in a set. */
    public List<BufferedBatch> within(OffsetRanges numbers) {
        return without(numbers(without(numbers)));
    }

    /** Returns the runs of events whose numbers are not in a set. */
    public List<BufferedBatch> without(OffsetRanges numbers) {
        List<BufferedBatch> parts = new ArrayList<>();
        for (long from = numbers.nextMissing(number); from < end(); ) {
            long to = Math.min(end(), numbers.nextPresent(from));
            parts.add(slice((int) (from - number), (int) (to - number)));
            from = numbers.nextMissing(to);
        }
        return parts;
    }
}
