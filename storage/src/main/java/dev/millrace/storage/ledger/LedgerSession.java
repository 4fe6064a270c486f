package dev.millrace.storage.ledger;

import dev.millrace.api.UnreachableException;
import dev.millrace.api.sink.Progress;
import dev.millrace.api.sink.SinkContext;
import dev.millrace.api.takeover.Delivery;
import dev.millrace.api.takeover.Lineage;
import dev.millrace.api.takeover.Ownership;
import dev.millrace.api.takeover.Predecessor;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One opened writer's part in a ledger. It decides whom to fence, and leaves finishing their files to its caller. */
public final class LedgerSession {
    /** A session whose partitions all have later owners, and that has files to publish, is fenced after this much quiet. */
    private static final Duration UNPUBLISHED = Duration.ofSeconds(10);

    private static final Duration MIN_PATIENCE = Duration.ofMinutes(5);

    /** Finds a predecessor's ledger, unless its location belongs to another destination. */
    public interface Finder {
        Optional<LedgerStore> find(String location) throws IOException;
    }

    /** What a takeover has found: the deliveries of its lineages, and the ledgers in which it may have fenced sessions. */
    public record Takeover(List<Delivery> deliveries, Collection<LedgerStore> ledgers) {}

    private final LedgerStore store;
    private final SinkContext context;
    private final String id;
    private long commits;

    /** Joins a ledger, and fences the owner's earlier sessions. A commit in doubt must have been resolved. */
    public LedgerSession(LedgerStore store, SinkContext context) throws IOException {
        this.store = store;
        this.context = context;
        id = HexFormat.of().toHexDigits(context.scheduler().random().nextLong());
        store.update(ledger -> ledger.join(id, context.owner(), context.clock().millis()));
    }

    /** Returns sixteen hexadecimal digits. */
    public String id() {
        return id;
    }

    public LedgerStore store() {
        return store;
    }

    public LedgerPosition lastCommit() {
        return new LedgerPosition(store.location(), id, commits);
    }

    public LedgerPosition nextCommit() {
        return new LedgerPosition(store.location(), id, commits + 1);
    }

    /** Makes the next commit through a view of this session's store, which may change the destination in the same step. */
    public void commit(LedgerStore view, Progress toPublish, List<Delivery> deliveries) throws IOException {
        view.update(ledger -> ledger.commit(
                id, commits + 1, toPublish, deliveries, context.clock().millis()));
        commits++;
    }

    /** Returns a {@link FencedException} if the session has been fenced, which explains any failure, or else the failure. */
    public IOException explain(IOException failure) {
        try {
            return failure instanceof UnreachableException
                            || store.read().find(id).filter(LedgerEntry::isLive).isPresent()
                    ? failure
                    : Ledger.fencedException();
        } catch (IOException unknown) {
            return failure;
        }
    }

    /** Fences the predecessors of some streams unless they left cleanly. */
    public Takeover takeOver(List<Ownership> streams, Finder finder) throws IOException {
        Collection<LedgerStore> stores = withPredecessors(
                store,
                streams.stream()
                        .flatMap(stream -> stream.predecessors().stream())
                        .flatMap(agent -> agent.allLocations().stream()),
                finder);
        Set<Lineage> wanted = streams.stream().map(Ownership::lineage).collect(Collectors.toSet());
        List<Delivery> found = new ArrayList<>();
        for (LedgerStore each : stores) {
            found.addAll(each.update(ledger -> ledger.fence(
                            entry -> !entry.isOfAgent(context.scope().agentId())
                                    && streams.stream().anyMatch(stream -> mustFence(entry, stream))))
                    .deliveries());
        }
        return new Takeover(
                Delivery.merged(found.stream().filter(delivery -> wanted.contains(delivery.lineage()))), stores);
    }

    /** After an operator has reset the group's offsets, the claim no longer names the partition's last owner. */
    private static boolean mustFence(LedgerEntry entry, Ownership stream) {
        return (!stream.clean() && stream.predecessors().stream().anyMatch(agent -> entry.isOfAgent(agent.agentId())))
                || (!stream.isLost()
                        && entry.held().keySet().stream()
                                .anyMatch(held -> LedgerEntry.isOtherLineage(held, stream.lineage())));
    }

    /** Reads what all agents have recorded in a ledger, and in those of the predecessors' channel of that name. */
    public static List<Delivery> audit(LedgerStore own, String channel, List<Predecessor> predecessors, Finder finder)
            throws IOException {
        List<Delivery> found = new ArrayList<>();
        for (LedgerStore each : withPredecessors(
                own,
                predecessors.stream().flatMap(agent -> agent.locations().getOrDefault(channel, List.of()).stream()),
                finder)) {
            found.addAll(each.read().deliveries());
        }
        return Delivery.merged(found.stream());
    }

    private static Collection<LedgerStore> withPredecessors(LedgerStore own, Stream<String> locations, Finder finder)
            throws IOException {
        Map<String, LedgerStore> stores = new LinkedHashMap<>(Map.of(own.location(), own));
        for (String location : locations.distinct().toList()) {
            if (!stores.containsKey(location)) {
                finder.find(location).ifPresent(found -> stores.put(location, found));
            }
        }
        return stores.values();
    }

    /**
     * Fences the sessions that no heir will ask for. Fencing a live session is safe, and only makes its sink start over, so this
     * needs no accurate clocks.
     *
     * @param interval the longest time that a working sink takes from one commit to the next
     */
    public static Ledger fenceAbandoned(LedgerStore store, SinkContext context, Duration interval) throws IOException {
        Duration patience = MIN_PATIENCE.plus(interval.multipliedBy(2));
        return store.update(ledger -> ledger.fence(entry -> {
            boolean isUrgent = !entry.held().isEmpty() && !entry.progress().equals(Progress.NONE);
            return !entry.isOfAgent(context.scope().agentId())
                    && context.clock().millis() - entry.activeAt() >= (isUrgent ? UNPUBLISHED : patience).toMillis()
                    && ledger.isSuperseded(entry);
        }));
    }

    /** Ends the session after a clean stop, so that nobody has to look for what it left. */
    public void leave() throws IOException {
        store.update(ledger -> ledger.leave(id));
    }
}
