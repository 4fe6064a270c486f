package dev.millrace.api.takeover;

import java.util.List;
import java.util.Map;

/**
 * What one stream of a {@link SharedSource} may deliver, and whom it must fence first. A stream is one agent's term as
 * the owner of a partition.
 *
 * @param epoch grows by one with each owner of the lineage
 * @param begin the offset at which this owner began to read; it is {@link Long#MAX_VALUE} once the claim is no longer the
 *     stream's own
 * @param limit the stream may deliver only the offsets below this. It is {@link #HELD} until a later epoch claims the
 *     partition. From then on it is 0, unless the heir has left it offsets that the source no longer has.
 * @param predecessors empty once every sink has recorded the takeover. For a lost stream that has offsets left, they are
 *     the partition's latest owners, whose records say which of those offsets earlier epochs delivered.
 * @param clean whether the last predecessor had delivered all that it read when it gave the partition up. Predecessors
 *     then need no fence, and their records are needed only from a sink's own destination.
 * @param deliveredByChannel for the predecessors' channels that were ahead of {@code begin}, the offset up to which they
 *     had delivered. This serves sinks that keep no commit records.
 * @param gaps the latest gaps of the lineage
 */
public record Ownership(
        Lineage lineage,
        long epoch,
        long begin,
        long limit,
        List<Predecessor> predecessors,
        boolean clean,
        Map<String, Long> deliveredByChannel,
        List<Gap> gaps) {
    /** The limit of a stream that nobody has taken over. */
    public static final long HELD = Long.MAX_VALUE;

    public boolean isLost() {
        return limit != HELD;
    }

    /** Whether the source has no claim of the lineage any more, as after a reset, so that it cannot name an heir. */
    public boolean isUnclaimed() {
        return !isLost() && begin == Long.MAX_VALUE;
    }

    public Ownership withPredecessors(List<Predecessor> others) {
        return new Ownership(lineage, epoch, begin, limit, others, clean, deliveredByChannel, gaps);
    }
}
