package dev.millrace.agent.inspect;

import dev.millrace.agent.config.Topology;
import dev.millrace.agent.takeover.Takeovers;
import dev.millrace.api.Failures;
import dev.millrace.api.takeover.Delivery;
import dev.millrace.api.takeover.Lineage;
import dev.millrace.api.takeover.PartitionStatus;
import dev.millrace.api.takeover.Predecessor;
import dev.millrace.api.takeover.RecordScope;
import dev.millrace.api.takeover.SharedSource;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * What the destinations of a channel have recorded of its shared sources. Reading it changes nothing, and needs no agent.
 *
 * @param groups the partitions of each group
 * @param notes sentences about what could not be audited
 * @param sourcesAnswered whether all partitions are known, also those of which nothing is recorded
 */
public record ChannelAudit(Map<String, List<PartitionAudit>> groups, List<String> notes, boolean sourcesAnswered) {
    /** Puts {@code clicks-2} before {@code clicks-10}. */
    private static final Comparator<PartitionAudit> BY_NAME = Comparator.comparing(
            PartitionAudit::partition,
            Comparator.comparing((String name) -> name.replaceFirst("\\d+$", ""))
                    .thenComparingInt(String::length)
                    .thenComparing(Comparator.naturalOrder()));

    /**
     * Asks the channel's sources if they answer, and then reads the records of its sinks.
     *
     * @param running the {@linkplain Topology#expanded() expanded} topology
     * @throws IOException if a destination cannot be read
     */
    public static ChannelAudit read(Topology running, String channel) throws IOException {
        List<String> notes = new ArrayList<>();
        List<Topology.SourceNode> sources = Takeovers.sharedSources(running, channel);
        if (sources.isEmpty()) {
            return new ChannelAudit(
                    Map.of(), List.of("Not audited: it is no required channel of a source that a group shares."), true);
        }
        List<Topology.SinkNode> sinks = new ArrayList<>();
        for (Topology.SinkNode sink : running.sinksOf(channel)) {
            if (sink.sink().recordLocation(Guarantee.scope(running, sink)).isPresent()) {
                sinks.add(sink);
            } else {
                notes.add("Sink " + sink.name() + " keeps no commit records, so its destination cannot be audited.");
            }
        }
        if (sinks.isEmpty()) {
            return new ChannelAudit(Map.of(), notes, true);
        }

        Map<String, List<PartitionStatus>> statuses = new HashMap<>();
        boolean answered = true;
        for (Topology.SourceNode source : sources) {
            SharedSource shared = source.source().shared().orElseThrow();
            List<PartitionStatus> ofGroup = statuses.computeIfAbsent(shared.group(), any -> new ArrayList<>());
            try (SharedSource.Claims claims = shared.claims()) {
                ofGroup.addAll(claims.partitions());
            } catch (IOException e) {
                answered = false;
                notes.add("Source " + source.name() + " does not answer, so only what is recorded is shown: "
                        + Failures.describe(e));
            }
        }
        List<Predecessor> owners = statuses.values().stream()
                .flatMap(List::stream)
                .flatMap(status -> status.owners().stream())
                .distinct()
                .toList();
        List<Delivery> records = new ArrayList<>();
        for (Topology.SinkNode sink : sinks) {
            records.addAll(recordsOf(sink, Guarantee.scope(running, sink), owners));
        }
        Map<String, List<PartitionAudit>> groups = new TreeMap<>();
        statuses.forEach((group, known) -> groups.put(group, partitions(group, records, known)));
        return new ChannelAudit(groups, notes, answered);
    }

    private static List<Delivery> recordsOf(Topology.SinkNode sink, RecordScope scope, List<Predecessor> owners)
            throws IOException {
        try {
            return sink.sink().audit(scope, owners);
        } catch (IOException | RuntimeException e) {
            throw new IOException("cannot read the commit records of sink " + sink.name(), e);
        }
    }

    /** Pairs the records of a group with the partitions that its sources have named. Either may lack the other. */
    static List<PartitionAudit> partitions(String group, List<Delivery> records, List<PartitionStatus> statuses) {
        Map<String, List<Delivery>> byPartition = records.stream()
                .filter(delivery -> delivery.lineage().group().equals(group))
                .collect(Collectors.groupingBy(
                        delivery -> delivery.lineage().partition(), HashMap::new, Collectors.toList()));
        Map<Lineage, PartitionStatus> current = new HashMap<>();
        statuses.forEach(status -> status.lineage().ifPresent(lineage -> current.put(lineage, status)));
        List<PartitionAudit> audits = new ArrayList<>();
        for (PartitionStatus status : statuses) {
            // Two clusters may have partitions of one name.
            List<Delivery> own = byPartition.getOrDefault(status.partition(), List.of()).stream()
                    .filter(delivery ->
                            current.getOrDefault(delivery.lineage(), status).equals(status))
                    .toList();
            audits.add(PartitionAudit.of(status.partition(), own, Optional.of(status)));
        }
        statuses.forEach(status -> byPartition.remove(status.partition()));
        byPartition.forEach((name, own) -> audits.add(PartitionAudit.of(name, own, Optional.empty())));
        audits.sort(BY_NAME);
        return audits;
    }
}
