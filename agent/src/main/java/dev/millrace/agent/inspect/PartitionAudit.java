package dev.millrace.agent.inspect;

import dev.millrace.api.OffsetRanges;
import dev.millrace.api.OffsetRanges.Range;
import dev.millrace.api.takeover.Delivery;
import dev.millrace.api.takeover.Gap;
import dev.millrace.api.takeover.Lineage;
import dev.millrace.api.takeover.PartitionStatus;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * What the commit records show of one partition. It does no I/O.
 *
 * @param lineages the oldest first, and never empty
 * @param remaining how many offsets follow the last that is recorded; empty if the source did not say
 */
public record PartitionAudit(String partition, List<LineageAudit> lineages, OptionalLong remaining) {
    private static final String RESET = "passed over by a reset, which began a new lineage";
    private static final String PENDING = "not delivered yet";
    private static final String UNRECORDED = "unknown: the group has passed them, but no record covers them";
    private static final String UNEXPLAINED = "not delivered yet, or unknown";

    /**
     * Offsets that no record covers.
     *
     * @param isPassed whether the group is known to have gone on without delivering them
     */
    public record Hole(Range offsets, String cause, boolean isPassed) {}

    /** One lineage, and its holes in ascending order. They include the offsets between it and the one before. */
    public record LineageAudit(Delivery delivery, List<Hole> holes) {
        /** The offsets that needed no more delivery, but that no sink wrote or made a dead letter of. */
        public long filtered() {
            long offsets = delivery.offsets().stream()
                    .mapToLong(range -> range.to() - range.from())
                    .sum();
            return Math.max(
                    0, offsets - delivery.counts().written() - delivery.counts().deadLetters());
        }
    }

    /**
     * Merges the records of a partition by lineage, and finds the holes.
     *
     * @param records in any order and with any repeats; not empty unless there is a status
     * @param status what the source said before the records were read
     */
    public static PartitionAudit of(String partition, List<Delivery> records, Optional<PartitionStatus> status) {
        Map<Lineage, Delivery> merged = new LinkedHashMap<>();
        records.forEach(delivery -> merged.merge(delivery.lineage(), delivery, Delivery::merge));
        Optional<Delivery> claimed = status.flatMap(PartitionStatus::lineage).map(merged::remove);
        List<Delivery> lineages = new ArrayList<>(merged.values());
        lineages.sort(Comparator.comparingLong(Delivery::committedAt));
        status.ifPresent(source -> {
            // A group whose offset has expired has no claim, and its agents go on in their last lineage.
            if (source.committed() >= 0 || lineages.isEmpty()) {
                Delivery current = claimed.orElse(Delivery.none(new Lineage("", partition, ""), 0));
                lineages.add(current.merge(
                        new Delivery(current.lineage(), 0, List.of(), source.gaps(), current.counts(), 0, 0)));
            }
        });

        List<LineageAudit> audits = new ArrayList<>();
        long end = -1;
        for (Delivery delivery : lineages.subList(0, lineages.size() - 1)) {
            long begin = bounds(delivery).min().orElse(-1);
            if (begin >= 0) {
                List<Hole> holes = holesBefore(begin, end);
                end = bounds(delivery).max().orElseThrow();
                uncovered(delivery, begin, end).forEach(range -> holes.add(new Hole(range, RESET, true)));
                audits.add(audit(delivery, holes));
            }
        }
        return withLast(partition, audits, end, lineages.get(lineages.size() - 1), status, !records.isEmpty());
    }

    /** Adds the lineage that the group is in. Only its holes may yet be filled by ordinary reading. */
    private static PartitionAudit withLast(
            String partition,
            List<LineageAudit> audits,
            long formerEnd,
            Delivery last,
            Optional<PartitionStatus> status,
            boolean isRecorded) {
        long committed = status.map(PartitionStatus::committed).orElse(-1L);
        long logStart = status.map(PartitionStatus::logStart).orElse(0L);
        // An owner records a partition even before its first event. So without a record, nothing at all is accounted
        // for.
        LongStream known = committed < 0
                ? LongStream.empty()
                : isRecorded ? LongStream.of(committed) : LongStream.of(Math.min(logStart, committed));
        long begin = LongStream.concat(bounds(last), known).min().orElse(logStart);
        long end = Math.max(bounds(last).max().orElse(begin), isRecorded ? begin : committed);
        List<Hole> holes = holesBefore(begin, formerEnd);
        for (Range range : uncovered(last, begin, end)) {
            long split = Math.max(range.from(), Math.min(range.to(), committed));
            holes.add(new Hole(new Range(range.from(), split), UNRECORDED, false));
            holes.add(new Hole(new Range(split, range.to()), committed < 0 ? UNEXPLAINED : PENDING, false));
        }
        audits.add(audit(last, holes));
        return new PartitionAudit(
                partition,
                audits,
                status.map(source -> OptionalLong.of(Math.max(0, source.logEnd() - end)))
                        .orElse(OptionalLong.empty()));
    }

    /** Begins the holes of a lineage with the offsets that lie between it and the one before, if there is one. */
    private static List<Hole> holesBefore(long begin, long formerEnd) {
        return new ArrayList<>(formerEnd < 0 ? List.of() : List.of(new Hole(new Range(formerEnd, begin), RESET, true)));
    }

    /** Adds the parts of the gaps that no former owner has filled, and drops the holes that are empty. */
    private static LineageAudit audit(Delivery delivery, List<Hole> holes) {
        OffsetRanges explained = OffsetRanges.of(delivery.offsets());
        for (Gap gap : delivery.gaps()) {
            missing(explained, gap.from(), gap.to()).forEach(range -> holes.add(new Hole(range, gap.cause(), true)));
            explained.add(gap.from(), gap.to());
        }
        return new LineageAudit(
                delivery,
                holes.stream()
                        .filter(hole -> hole.offsets().from() < hole.offsets().to())
                        .sorted(Comparator.comparingLong(hole -> hole.offsets().from()))
                        .toList());
    }

    /** Returns the delivered offsets and the gaps. */
    private static List<Range> covered(Delivery delivery) {
        return Stream.concat(
                        delivery.offsets().stream(),
                        delivery.gaps().stream().map(gap -> new Range(gap.from(), gap.to())))
                .toList();
    }

    private static LongStream bounds(Delivery delivery) {
        return covered(delivery).stream().flatMapToLong(range -> LongStream.of(range.from(), range.to()));
    }

    private static List<Range> uncovered(Delivery delivery, long from, long to) {
        return missing(OffsetRanges.of(covered(delivery)), from, to);
    }

    private static List<Range> missing(OffsetRanges set, long from, long to) {
        List<Range> ranges = new ArrayList<>();
        for (long at = set.nextMissing(from); at < to; ) {
            long next = Math.min(to, set.nextPresent(at));
            ranges.add(new Range(at, next));
            at = set.nextMissing(next);
        }
        return ranges;
    }

    public List<Hole> holes() {
        return lineages.stream().flatMap(lineage -> lineage.holes().stream()).toList();
    }

    /** How far event time has come in the last lineage, in epoch milliseconds, or 0. */
    public long eventTime() {
        return lineages.get(lineages.size() - 1).delivery().eventTime();
    }

    /**
     * Whether events are still to come that an audit asks about.
     *
     * @param until the event time to be reached. Without one, a partition is behind only if its delivery has not begun.
     */
    public boolean isBehind(OptionalLong until) {
        if (remaining.equals(OptionalLong.of(0))) {
            return false;
        }
        return until.isPresent()
                ? eventTime() < until.getAsLong()
                : remaining.isPresent()
                        && lineages.get(lineages.size() - 1)
                                .delivery()
                                .offsets()
                                .isEmpty();
    }
}
