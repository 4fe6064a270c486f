package dev.millrace.simulator.group;

import dev.millrace.api.OffsetRanges;
import dev.millrace.api.Scheduler;
import dev.millrace.api.takeover.Gap;
import dev.millrace.api.takeover.Lineage;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** What the members of a group have taken responsibility for. */
public final class Ledger {
    /** The offsets that the group's commits have passed in one lineage. */
    static final class Account {
        final Lineage lineage;
        final long begin;
        final OffsetRanges gaps = new OffsetRanges(0);
        long committed;

        Account(Lineage lineage, long begin) {
            this.lineage = lineage;
            this.begin = begin;
        }
    }

    /** The offsets below {@code end} were safe in the channels of a stream's owner. */
    private record Backlog(Scheduler process, long end) {}

    /** An heir found these offsets removed, and left them to the last owner. */
    private record Reservation(Lineage lineage, String stream, long from, long to) {}

    private final Map<Lineage, Account> accounts = new LinkedHashMap<>();
    private final Map<String, Backlog> backlogs = new HashMap<>();
    private final Map<String, OffsetRanges> sent = new HashMap<>();
    private final List<Reservation> reservations = new ArrayList<>();
    private final Set<Scheduler> processesThatLostState = new HashSet<>();

    public void committed(Lineage lineage, long begin, long offset, List<Gap> gaps) {
        Account account = accounts.computeIfAbsent(lineage, any -> new Account(lineage, begin));
        account.committed = Math.max(account.committed, offset);
        gaps.forEach(gap -> account.gaps.add(gap.from(), gap.to()));
    }

    public void sent(String stream, long from, long to) {
        sent.computeIfAbsent(stream, any -> new OffsetRanges(0)).add(from, to);
    }

    public void received(Scheduler process, String stream, long safeOffset) {
        backlogs.merge(stream, new Backlog(process, safeOffset), (old, next) -> old.end > next.end ? old : next);
    }

    public void reserved(Lineage lineage, String stream, long from, long to) {
        reservations.add(new Reservation(lineage, stream, from, to));
    }

    public void lostState(List<? extends Scheduler> processes) {
        processesThatLostState.addAll(processes);
    }

    /** Whether a reset ended a lineage before the group's offset had passed this one. No claim says whose it is then. */
    boolean isUnclaimed(Account account, long offset) {
        return offset >= account.committed
                && accounts.values().stream()
                        .dropWhile(other -> !other.equals(account))
                        .skip(1)
                        .anyMatch(later -> later.lineage.partition().equals(account.lineage.partition()));
    }

    Collection<Account> accounts() {
        return accounts.values();
    }

    /** Whether retention has removed an offset that is still on the disk of the agent to which its heir left it. */
    boolean isInBacklog(Lineage lineage, long offset) {
        return reservations.stream()
                .filter(left -> left.lineage.equals(lineage) && left.from <= offset && offset < left.to)
                .filter(left ->
                        sent.getOrDefault(left.stream, new OffsetRanges(0)).nextMissing(offset) > offset)
                .flatMap(left -> Stream.ofNullable(backlogs.get(left.stream)))
                .anyMatch(backlog -> offset < backlog.end && !processesThatLostState.contains(backlog.process));
    }
}
