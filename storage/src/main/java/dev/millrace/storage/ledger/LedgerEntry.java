package dev.millrace.storage.ledger;

import dev.millrace.api.sink.Progress;
import dev.millrace.api.takeover.Delivery;
import dev.millrace.api.takeover.Lineage;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What a ledger holds of one session.
 *
 * @param session random, and never used again
 * @param owner the sink and its agent
 * @param commits how many commits have taken effect
 * @param activeAt when it began or last committed, in epoch milliseconds
 * @param held for each partition that it has had, the lineage with the epoch in which it had it
 * @param progress what its last commit left to publish
 */
public record LedgerEntry(
        String session,
        String owner,
        State state,
        long commits,
        long activeAt,
        Map<Lineage, Long> held,
        Progress progress) {
    /** See the description of the package. */
    public enum State {
        LIVE,
        FENCED,
        FINISHED
    }

    public boolean isLive() {
        return state == State.LIVE;
    }

    boolean isOfAgent(String agentId) {
        return owner.equals(agentId) || owner.startsWith(agentId + "-");
    }

    LedgerEntry in(State next) {
        return new LedgerEntry(
                session, owner, next, commits, activeAt, Map.of(), next == State.FINISHED ? Progress.NONE : progress);
    }

    LedgerEntry afterCommit(Progress next, List<Delivery> deliveries, long now) {
        Map<Lineage, Long> latest = new LinkedHashMap<>(held);
        for (Delivery delivery : deliveries) {
            latest.keySet().removeIf(lineage -> isOtherLineage(lineage, delivery.lineage()));
            latest.put(delivery.lineage(), delivery.epoch());
        }
        return new LedgerEntry(session, owner, state, commits + 1, now, latest, next);
    }

    /** Whether two lineages differ, but are of the same partition. */
    static boolean isOtherLineage(Lineage one, Lineage other) {
        return one.group().equals(other.group()) && one.partition().equals(other.partition()) && !one.equals(other);
    }
}
