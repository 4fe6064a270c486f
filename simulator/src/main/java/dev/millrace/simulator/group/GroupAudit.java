package dev.millrace.simulator.group;

import dev.millrace.api.OffsetRanges;
import dev.millrace.api.takeover.Delivery;
import dev.millrace.api.takeover.Lineage;
import dev.millrace.simulator.plan.Plan;
import dev.millrace.simulator.plan.SourcePlan;
import dev.millrace.simulator.world.Destination;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Compares the output of one channel, in all agents of a group, with the topic and with the commit records. */
public final class GroupAudit {
    private final Broker broker;
    private final Ledger ledger;
    private final SourcePlan source;
    private final String channel;
    private final boolean isBacklogDurable;

    /** The places of each body. */
    private final Map<String, List<String>> places;

    public GroupAudit(Broker broker, Ledger ledger, Plan plan, String channel, List<Destination.Delivery> output) {
        this.broker = broker;
        this.ledger = ledger;
        this.channel = channel;
        source = plan.sources().iterator().next();
        isBacklogDurable = plan.isDurable(channel);
        places = output.stream()
                .filter(copy -> copy.channel().equals(channel))
                .collect(Collectors.groupingBy(
                        Destination.Delivery::body,
                        Collectors.mapping(Destination.Delivery::place, Collectors.toList())));
    }

    /** Names an event that the group's offset has passed, and that is neither delivered nor gone for good. */
    public Optional<String> findMissing() {
        return ledger.accounts().stream()
                .flatMap(account -> LongStream.range(account.begin, account.committed)
                        .filter(offset -> belongsHere(offset) && !isWritten(account.lineage, offset))
                        .filter(offset -> !contains(account.gaps, offset)
                                || (isBacklogDurable && ledger.isInBacklog(account.lineage, offset)))
                        .mapToObj(offset -> describe(account.lineage, offset) + " is missing"))
                .findFirst();
    }

    /** Names an event that is repeated, or that does not belong here. */
    public Optional<String> findSurplus() {
        Map<String, List<String>> unexplained = new TreeMap<>(places);
        for (Ledger.Account account : ledger.accounts()) {
            offsets()
                    .filter(offset -> offset >= account.begin && belongsHere(offset))
                    .filter(offset -> copies(account.lineage, offset) == 1 || ledger.isUnclaimed(account, offset))
                    .forEach(offset -> unexplained.remove(Topic.body(account.lineage, offset)));
        }
        return unexplained.entrySet().stream()
                .map(event ->
                        event.getKey().split(":", 2)[0] + " is repeated, or does not belong in " + event.getValue())
                .findFirst();
    }

    /** Names a difference between the output and what the commit records of the channel's sinks say of it. */
    public Optional<String> findFalseRecord(List<Delivery> recorded) {
        return ledger.accounts().stream()
                .flatMap(account -> findFalseRecords(recorded.stream()
                        .filter(delivery -> delivery.lineage().equals(account.lineage))
                        .reduce(Delivery.none(account.lineage, 0), Delivery::merge)))
                .findFirst();
    }

    private Stream<String> findFalseRecords(Delivery recorded) {
        Lineage lineage = recorded.lineage();
        OffsetRanges covered = OffsetRanges.of(recorded.offsets());
        long written = offsets().map(offset -> copies(lineage, offset)).sum();
        return Stream.concat(
                offsets()
                        .filter(offset ->
                                belongsHere(offset) && contains(covered, offset) != isWritten(lineage, offset))
                        .mapToObj(offset -> describe(lineage, offset)
                                + (contains(covered, offset)
                                        ? " is recorded, but not written"
                                        : " is written, but not recorded")),
                Stream.of(channel + " has written " + written + " events of " + lineage + ", but counts "
                                + recorded.counts())
                        .filter(any -> recorded.counts().written() != written));
    }

    private LongStream offsets() {
        return LongStream.range(
                0, broker.peek().stream().mapToLong(Broker.Status::logEnd).max().orElse(0));
    }

    private boolean belongsHere(long offset) {
        return !Topic.isFiltered(offset)
                && source.requiredFor(Topic.key(offset)).contains(channel);
    }

    private boolean isWritten(Lineage lineage, long offset) {
        return copies(lineage, offset) > 0;
    }

    private int copies(Lineage lineage, long offset) {
        return places.getOrDefault(Topic.body(lineage, offset), List.of()).size();
    }

    private static boolean contains(OffsetRanges ranges, long offset) {
        return ranges.nextMissing(offset) > offset;
    }

    private String describe(Lineage lineage, long offset) {
        return lineage.partition() + "/" + lineage.id() + "/" + offset + " of " + channel;
    }
}
