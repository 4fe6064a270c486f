package dev.millrace.api.takeover;

import dev.millrace.api.OffsetRanges;
import dev.millrace.api.OffsetRanges.Range;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What the sinks of one channel have delivered of a lineage, in all agents, as far as the writer of a commit record knew.
 * Every part only grows, so two values can be merged in any order.
 *
 * @param epoch the latest epoch in which the record's own agent held the partition
 * @param offsets in ascending order, those that need no delivery any more: written, filtered out or dead-lettered
 * @param gaps the causes of holes in the offsets. A former owner may fill a hole later.
 * @param committedAt the time of the latest commit that had events, in epoch milliseconds, or 0
 * @param eventTime the latest time that the {@code timestamp} headers at the end of a delivered batch had reached, or 0
 */
public record Delivery(
        Lineage lineage,
        long epoch,
        List<Range> offsets,
        List<Gap> gaps,
        EventCounts counts,
        long committedAt,
        long eventTime) {
    /** The oldest ranges and gaps beyond this number are forgotten, which bounds the size of a record. */
    private static final int MAX_RANGES = 1024;

    public static Delivery none(Lineage lineage, long epoch) {
        return new Delivery(lineage, epoch, List.of(), List.of(), EventCounts.NONE, 0, 0);
    }

    /** Merges another value of the same lineage. The result has the later of the two epochs. */
    public Delivery merge(Delivery other) {
        OffsetRanges union = OffsetRanges.of(offsets);
        other.offsets.forEach(range -> union.add(range.from(), range.to()));
        return new Delivery(
                lineage,
                Math.max(epoch, other.epoch),
                latest(union.ranges()),
                latest(Stream.concat(gaps.stream(), other.gaps.stream())
                        .distinct()
                        .sorted(Comparator.comparingLong(Gap::from)
                                .thenComparingLong(Gap::to)
                                .thenComparing(Gap::cause))
                        .toList()),
                counts.merge(other.counts),
                Math.max(committedAt, other.committedAt),
                Math.max(eventTime, other.eventTime));
    }

    /** Merges deliveries into one for each lineage. */
    public static List<Delivery> merged(Stream<Delivery> deliveries) {
        return List.copyOf(deliveries
                .collect(Collectors.toMap(Delivery::lineage, it -> it, Delivery::merge, LinkedHashMap::new))
                .values());
    }

    /** Merges what another agent has recorded, and keeps this epoch. */
    public Delivery inherit(Delivery other) {
        return merge(other).inEpoch(epoch);
    }

    public Delivery inEpoch(long newEpoch) {
        return new Delivery(lineage, newEpoch, offsets, gaps, counts, committedAt, eventTime);
    }

    /** Whether another value would add nothing to this one, whatever its epoch. */
    public boolean includes(Delivery other) {
        return inherit(other).equals(this);
    }

    private static <T> List<T> latest(List<T> all) {
        return List.copyOf(all.subList(Math.max(0, all.size() - MAX_RANGES), all.size()));
    }

    /** Writes the value without a version, which the format that holds it must have. */
    public void write(DataOutput out) throws IOException {
        out.writeUTF(lineage.group());
        out.writeUTF(lineage.partition());
        out.writeUTF(lineage.id());
        out.writeLong(epoch);
        OffsetRanges.of(offsets).write(out);
        out.writeInt(gaps.size());
        for (Gap gap : gaps) {
            out.writeLong(gap.from());
            out.writeLong(gap.to());
            out.writeUTF(gap.cause());
        }
        counts.write(out);
        out.writeLong(committedAt);
        out.writeLong(eventTime);
    }

    public static Delivery read(DataInput in) throws IOException {
        Lineage lineage = new Lineage(in.readUTF(), in.readUTF(), in.readUTF());
        long epoch = in.readLong();
        List<Range> offsets = OffsetRanges.read(in).ranges();
        List<Gap> gaps = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
            gaps.add(new Gap(in.readLong(), in.readLong(), in.readUTF()));
        }
        return new Delivery(lineage, epoch, offsets, gaps, EventCounts.read(in), in.readLong(), in.readLong());
    }
}
