package dev.millrace.kafka.consumer;

import dev.millrace.api.takeover.Gap;
import dev.millrace.api.takeover.Lineage;
import dev.millrace.api.takeover.Ownership;
import dev.millrace.api.takeover.Predecessor;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What the owner of a partition stores beside the group's offset.
 *
 * @param begin the offset at which the stream began
 * @param ahead for the channels that have delivered more than the group's offset shows, the offset that they reached
 * @param gaps the latest gaps of the lineage
 * @param reservations the latest reservations of the lineage
 */
record Claim(
        StreamId stream,
        TopicIdentity topic,
        long begin,
        Owners owners,
        Map<String, Long> ahead,
        List<Gap> gaps,
        List<Reservation> reservations) {
    /** Leaves the offsets below a limit to the stream of an earlier epoch, since no heir will read them. */
    record Reservation(long epoch, long limit) {}

    /** How many gaps, and how many reservations, are kept. */
    private static final int HISTORY = 8;

    /** The first claim of a lineage. */
    static Claim first(StreamId stream, TopicIdentity topic, long begin, Owners owners) {
        return new Claim(stream, topic, begin, owners, Map.of(), List.of(), List.of());
    }

    /** Returns the claim of the next epoch, which begins at the log's start if that has passed the group's offset. */
    Claim passedTo(Predecessor heir, TopicIdentity now, long committed, long logStart) {
        long start = Math.max(committed, logStart);
        Claim next = new Claim(
                stream.next(heir.agentId(), now),
                now,
                start,
                owners.passedTo(heir),
                ahead,
                gaps,
                start > committed || stream.isVersion1()
                        ? append(reservations.stream(), new Reservation(stream.epoch(), start))
                        : reservations);
        return start > committed ? next.withGap(committed, start) : next;
    }

    Claim resumedBy(Predecessor owner, TopicIdentity now, long streamBegin) {
        return new Claim(stream, now, streamBegin, owners.resumedBy(owner), ahead, gaps, reservations);
    }

    Claim with(Owners others) {
        return new Claim(stream, topic, begin, others, ahead, gaps, reservations);
    }

    /** Adds offsets that retention has removed. A gap that is found again after a crash replaces the first finding. */
    Claim withGap(long from, long to) {
        List<Gap> all =
                append(gaps.stream().filter(gap -> gap.from() != from), new Gap(from, to, "removed by retention"));
        return new Claim(stream, topic, begin, owners, ahead, all, reservations);
    }

    /** Raises the channels' offsets, and drops those that the group's offset has reached. */
    Claim withDelivered(Map<String, Long> byChannel, long committed) {
        Map<String, Long> all = new TreeMap<>(ahead);
        byChannel.forEach((channel, offset) -> all.merge(channel, offset, Math::max));
        all.values().removeIf(offset -> offset <= committed);
        return new Claim(stream, topic, begin, owners, all, gaps, reservations);
    }

    /** Whether this is the claim of an owner that came after a stream of its lineage. */
    boolean succeeds(StreamId other) {
        return stream.lineage().equals(other.lineage()) && stream.epoch() >= other.epoch() && !stream.equals(other);
    }

    /** Returns the offset below which a stream that this claim {@link #succeeds} may still deliver. */
    long limitOf(StreamId earlier) {
        return reservations.stream()
                .filter(reservation -> reservation.epoch() == earlier.epoch())
                .mapToLong(Reservation::limit)
                .max()
                .orElse(0);
    }

    /** Returns what this claim leaves to a stream, unless it is neither that stream's own claim nor a later one. */
    Optional<Ownership> ownershipOf(StreamId other, Lineage lineage) {
        if (!succeeds(other)) {
            return Optional.of(ownership(lineage)).filter(any -> stream.equals(other));
        }
        long limit = limitOf(other);
        return Optional.of(withoutClaim(other, lineage, limit, limit > 0 ? owners.all() : List.of()));
    }

    /** Describes a stream whose claim has been replaced or removed. It reads the records of some owners, and fences none. */
    static Ownership withoutClaim(StreamId stream, Lineage lineage, long limit, List<Predecessor> owners) {
        return new Ownership(lineage, stream.epoch(), Long.MAX_VALUE, limit, owners, true, Map.of(), List.of());
    }

    Ownership ownership(Lineage lineage) {
        return new Ownership(
                lineage, stream.epoch(), begin, Ownership.HELD, owners.predecessors(), owners.clean(), ahead, gaps);
    }

    private static <T> List<T> append(Stream<T> earlier, T latest) {
        List<T> all = Stream.concat(earlier, Stream.of(latest)).toList();
        return List.copyOf(all.subList(Math.max(0, all.size() - HISTORY), all.size()));
    }
}
