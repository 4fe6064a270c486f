package dev.millrace.storage.ledger;

import dev.millrace.api.sink.Progress;
import dev.millrace.api.takeover.Delivery;
import dev.millrace.api.takeover.FencedException;
import dev.millrace.api.takeover.Lineage;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The sessions of some sinks, oldest first, and all that they have delivered. */
public record Ledger(List<LedgerEntry> entries, List<Delivery> deliveries) {
    public static final Ledger EMPTY = new Ledger(List.of(), List.of());

    /** Finished entries are kept for agents that come back with a commit in doubt. */
    private static final int MAX_FINISHED = 100;

    private static final int LINEAGES_PER_PARTITION = 4;
    private static final int MAX_DELIVERIES = 10_000;

    public Optional<LedgerEntry> find(String session) {
        return entries.stream().filter(entry -> entry.session().equals(session)).findFirst();
    }

    /** Returns the entries that await their finishing. */
    public List<LedgerEntry> fenced() {
        return entries.stream()
                .filter(entry -> entry.state() == LedgerEntry.State.FENCED)
                .toList();
    }

    /** Adds a live session. Its owner's earlier ones are all to be finished again, since a woken writer may have staged more. */
    Ledger join(String session, String owner, long now) {
        if (find(session).isPresent()) {
            return this;
        }
        LedgerEntry joined = new LedgerEntry(session, owner, LedgerEntry.State.LIVE, 0, now, Map.of(), Progress.NONE);
        return with(Stream.concat(
                entries.stream().map(entry -> entry.owner().equals(owner) ? entry.in(LedgerEntry.State.FENCED) : entry),
                Stream.of(joined)));
    }

    /** Fences those live sessions that pass a test. */
    public Ledger fence(Predicate<LedgerEntry> wanted) {
        return with(entries.stream()
                .map(entry -> entry.isLive() && wanted.test(entry) ? entry.in(LedgerEntry.State.FENCED) : entry));
    }

    /** Records the commit with this number, unless it is recorded already. */
    Ledger commit(String session, long number, Progress progress, List<Delivery> more, long now)
            throws FencedException {
        Optional<LedgerEntry> own = find(session);
        if (own.isPresent() && own.get().commits() >= number) {
            return this;
        }
        if (own.isEmpty() || !own.get().isLive()) {
            throw fencedException();
        }
        return new Ledger(
                entries.stream()
                        .map(entry -> entry.session().equals(session) ? entry.afterCommit(progress, more, now) : entry)
                        .toList(),
                bounded(merge(more)));
    }

    private Collection<Delivery> merge(List<Delivery> more) {
        Map<Lineage, Delivery> all = new LinkedHashMap<>();
        for (Delivery delivery :
                Stream.concat(deliveries.stream(), more.stream()).toList()) {
            Delivery known = all.remove(delivery.lineage());
            all.put(delivery.lineage(), known == null ? delivery : known.merge(delivery));
        }
        return all.values();
    }

    /** Forgets the lineages that have been quiet for longest. */
    private static List<Delivery> bounded(Collection<Delivery> all) {
        Map<List<String>, Integer> counts = new HashMap<>();
        // A commit moves its deliveries to the end.
        List<Delivery> newestFirst = new ArrayList<>(all);
        Collections.reverse(newestFirst);
        Set<Lineage> kept = newestFirst.stream()
                .map(Delivery::lineage)
                .filter(it ->
                        counts.merge(List.of(it.group(), it.partition()), 1, Integer::sum) <= LINEAGES_PER_PARTITION)
                .limit(MAX_DELIVERIES)
                .collect(Collectors.toSet());
        return all.stream()
                .filter(delivery -> kept.contains(delivery.lineage()))
                .toList();
    }

    /** Notes that some fenced sessions are finished. One whose owner has a live session is no longer needed. */
    public Ledger finished(List<LedgerEntry> done) {
        Set<String> sessions = done.stream().map(LedgerEntry::session).collect(Collectors.toSet());
        Set<String> running = entries.stream()
                .filter(LedgerEntry::isLive)
                .map(LedgerEntry::owner)
                .collect(Collectors.toSet());
        List<LedgerEntry> kept = new ArrayList<>();
        for (LedgerEntry entry : entries) {
            if (!sessions.contains(entry.session())) {
                kept.add(entry);
            } else if (!running.contains(entry.owner())) {
                kept.add(entry.in(LedgerEntry.State.FINISHED));
            }
        }
        kept.stream()
                .filter(entry -> entry.state() == LedgerEntry.State.FINISHED)
                .sorted(Comparator.comparingLong(entry -> -entry.activeAt()))
                .skip(MAX_FINISHED)
                .toList()
                .forEach(kept::remove);
        return with(kept.stream());
    }

    /** Ends a session whose commits are all known to its channel, and that has staged nothing else. */
    Ledger leave(String session) {
        return with(fence(entry -> entry.session().equals(session)).entries.stream()
                .filter(entry ->
                        !entry.session().equals(session) || !entry.progress().equals(Progress.NONE)));
    }

    /** Whether each partition that a session has had has a later owner. Two lineages have only their times. */
    boolean isSuperseded(LedgerEntry entry) {
        return entry.held().entrySet().stream()
                .allMatch(held -> deliveries.stream()
                        .anyMatch(later -> later.lineage().equals(held.getKey())
                                ? later.epoch() > held.getValue()
                                : LedgerEntry.isOtherLineage(later.lineage(), held.getKey())
                                        && later.committedAt() > entry.activeAt()));
    }

    private Ledger with(Stream<LedgerEntry> others) {
        return new Ledger(others.toList(), deliveries);
    }

    static FencedException fencedException() {
        return new FencedException("another agent has fenced it, or its commit records were removed");
    }
}
