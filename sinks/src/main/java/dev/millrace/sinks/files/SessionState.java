package dev.millrace.sinks.files;

import dev.millrace.api.takeover.Delivery;
import dev.millrace.api.takeover.Lineage;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** What the records of a session's log add up to. */
final class SessionState {
    /** A snapshot keeps this many carried lineages of each partition, and forgets the older ones. */
    private static final int LINEAGES_PER_PARTITION = 4;

    private static final int MAX_CARRIED = 10_000;

    private record Partition(String group, String name) {
        static Partition of(Lineage lineage) {
            return new Partition(lineage.group(), lineage.partition());
        }
    }

    private final Map<Partition, Delivery> held = new LinkedHashMap<>();
    private final Map<Lineage, Delivery> carried = new LinkedHashMap<>();
    private CommitRecord last;

    SessionState(CommitRecord snapshot) {
        last = snapshot;
        apply(snapshot);
    }

    void apply(CommitRecord record) {
        last = record;
        record.carried().forEach(this::carry);
        for (Delivery delivery : record.held()) {
            Partition partition = Partition.of(delivery.lineage());
            // A partition is held under one lineage, so an earlier one stays among the carried.
            Optional.ofNullable(held.get(partition)).ifPresent(this::carry);
            Delivery known = carried.remove(delivery.lineage());
            held.put(partition, known == null ? delivery : known.merge(delivery));
        }
    }

    private void carry(Delivery delivery) {
        carried.merge(delivery.lineage(), delivery, Delivery::merge);
    }

    CommitRecord last() {
        return last;
    }

    /** Returns one record that stands for all so far, without the oldest lineages. */
    CommitRecord snapshot() {
        Map<Partition, Integer> counts = new HashMap<>();
        List<Delivery> kept = carried.values().stream()
                .sorted(Comparator.comparingLong(Delivery::committedAt).reversed())
                .filter(old -> counts.merge(Partition.of(old.lineage()), 1, Integer::sum) <= LINEAGES_PER_PARTITION)
                .limit(MAX_CARRIED)
                .toList();
        return new CommitRecord(last.commit(), last.activeAt(), last.progress(), List.copyOf(held.values()), kept);
    }

    /** For each partition that the session has had, the delivery that it committed last. */
    Collection<Delivery> held() {
        return held.values();
    }

    /** Finds what the session holds of a lineage's partition, under this lineage or another. */
    Optional<Delivery> heldOfPartition(Lineage lineage) {
        return Optional.ofNullable(held.get(Partition.of(lineage)));
    }

    Optional<Delivery> find(Lineage lineage) {
        return heldOfPartition(lineage)
                .filter(delivery -> delivery.lineage().equals(lineage))
                .or(() -> Optional.ofNullable(carried.get(lineage)));
    }

    List<Delivery> deliveries() {
        return Stream.concat(held.values().stream(), carried.values().stream()).toList();
    }
}
