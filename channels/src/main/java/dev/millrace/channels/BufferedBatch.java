package dev.millrace.channels;

import dev.millrace.api.Batch;
import java.util.ArrayList;
import java.util.List;

/**
 * A batch that a channel has in memory.
 *
 * @param number that of its first event in what the channel has on disk, or -1 if it is not from there
 */
public record BufferedBatch(String source, Batch batch, long weight, long number) {
    public BufferedBatch(String source, Batch batch, long number) {
        this(source, batch, batch.weight(), number);
    }

    public int size() {
        return batch.size();
    }

    /** The number after that of the last event. */
    public long end() {
        return number + size();
    }

    /** The weights of adjacent slices add up to that of the whole. */
    public BufferedBatch slice(int from, int to) {
        long share = weight * to / size() - weight * from / size();
        return new BufferedBatch(source, batch.slice(from, to), share, number < 0 ? -1 : number + from);
    }

    /** The parts whose numbers are not in a set. */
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
