package dev.millrace.api;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** A set of offsets or event numbers: all those below a low-water mark, and the ranges above it that were added out of
 * order. Not thread-safe. */
public final class OffsetRanges {
    /** Maps the start of each range to its exclusive end. Ranges touch neither each other nor the low-water mark. */
    private final TreeMap<Long, Long> above = new TreeMap<>();

    private long low;

    public OffsetRanges(long low) {
        this.low = low;
    }

    /** The low-water mark, which is the first offset that is not in the set. */
    public long low() {
        return low;
    }

    /** Adds {@code [from, to)}. */
    public void add(long from, long to) {
        if (to <= Math.max(from, low)) {
            return;
        }
        Map.Entry<Long, Long> before = above.floorEntry(from);
        long start = before != null && before.getValue() >= from ? before.getKey() : from;
        long end = to;
        for (var next = above.ceilingEntry(start);
                next != null && next.getKey() <= end;
                next = above.ceilingEntry(start)) {
            end = Math.max(end, next.getValue());
            above.remove(next.getKey());
        }
        if (start > low) {
            above.put(start, end);
            return;
        }
        low = end;
        while (!above.isEmpty() && above.firstKey() <= low) {
            low = Math.max(low, above.pollFirstEntry().getValue());
        }
    }

    /** Returns the first offset at or after the given one that is not in the set. */
    public long nextMissing(long offset) {
        Map.Entry<Long, Long> range = above.floorEntry(offset);
        return Math.max(Math.max(offset, low), range == null ? offset : range.getValue());
    }

    /** Given an offset that is not in the set, returns the next one that is, or {@link Long#MAX_VALUE}. */
    public long nextPresent(long missing) {
        return Objects.requireNonNullElse(above.higherKey(missing), Long.MAX_VALUE);
    }

    /** Counts the offsets of {@code [from, to)} that are not in the set. */
    public long countMissing(long from, long to) {
        long missing = 0;
        for (long at = nextMissing(from); at < to; at = nextMissing(Math.min(to, nextPresent(at)))) {
            missing += Math.min(to, nextPresent(at)) - at;
        }
        return missing;
    }

    /** Returns the offset that follows the highest in the set. */
    public long end() {
        return above.isEmpty() ? low : above.lastEntry().getValue();
    }

    /** The offsets {@code [from, to)}. */
    public record Range(long from, long to) {}

    /** Lists the set in ascending order, counting offsets from 0. */
    public List<Range> ranges() {
        List<Range> ranges = new ArrayList<>(low > 0 ? List.of(new Range(0, low)) : List.of());
        above.forEach((from, to) -> ranges.add(new Range(from, to)));
        return ranges;
    }

    public static OffsetRanges of(List<Range> ranges) {
        OffsetRanges set = new OffsetRanges(0);
        ranges.forEach(range -> set.add(range.from(), range.to()));
        return set;
    }

    public OffsetRanges copy() {
        OffsetRanges copy = new OffsetRanges(low);
        copy.above.putAll(above);
        return copy;
    }

    public void write(DataOutput out) throws IOException {
        out.writeLong(low);
        out.writeInt(above.size());
        for (Map.Entry<Long, Long> range : above.entrySet()) {
            out.writeLong(range.getKey());
            out.writeLong(range.getValue());
        }
    }

    public static OffsetRanges read(DataInput in) throws IOException {
        OffsetRanges ranges = new OffsetRanges(in.readLong());
        for (int left = in.readInt(); left > 0; left--) {
            ranges.add(in.readLong(), in.readLong());
        }
        return ranges;
    }
}
