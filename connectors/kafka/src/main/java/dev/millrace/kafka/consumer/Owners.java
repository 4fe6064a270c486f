package dev.millrace.kafka.consumer;

import dev.millrace.api.takeover.Predecessor;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The present owner of a partition, and the earlier ones whose output it has yet to take over.
 *
 * @param predecessors the oldest first
 * @param clean whether no predecessor can have anything undelivered or uncommitted
 * @param released whether the owner has given the partition up, and that is true of it too
 */
record Owners(Predecessor owner, List<Predecessor> predecessors, boolean clean, boolean released) {
    static Owners first(Predecessor owner) {
        return new Owners(owner, List.of(), true, false);
    }

    /** An owner of which only the id is known. */
    static Owners first(String agentId) {
        return first(new Predecessor(agentId, Map.of()));
    }

    /** The predecessors, and last the owner. */
    List<Predecessor> all() {
        return Stream.concat(predecessors.stream().filter(other -> !other.equals(owner)), Stream.of(owner))
                .toList();
    }

    Owners passedTo(Predecessor heir) {
        return new Owners(heir, all(), released, false);
    }

    /** The owner goes on. If its id or its locations have changed, the former ones must be taken over first. */
    Owners resumedBy(Predecessor same) {
        return same.equals(owner) ? new Owners(owner, predecessors, clean, false) : passedTo(same);
    }

    Owners takenOver() {
        return first(owner);
    }

    /** The owner leaves, having delivered all that it read. */
    Owners release() {
        return new Owners(owner, predecessors, clean, clean);
    }
}
