package dev.millrace.kafka.consumer;

import dev.millrace.api.Span;
import dev.millrace.api.source.Source;
import dev.millrace.api.source.SourceContext;
import dev.millrace.api.source.SourceReader;
import dev.millrace.api.takeover.Lineage;
import dev.millrace.api.takeover.Ownership;
import dev.millrace.api.takeover.PartitionStatus;
import dev.millrace.api.takeover.SharedSource;
import dev.millrace.simulator.group.Broker;
import dev.millrace.simulator.group.Ledger;
import dev.millrace.simulator.machine.Trace;
import dev.millrace.simulator.plan.Dice;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The Kafka source on the simulator's {@link Broker}. It is in the Kafka source's package, so that it can use the real rules
 * for claims, handovers and commits, and replace only the classes that need Kafka's clients.
 */
public record SimulatedGroupSource(Broker broker, Ledger ledger, Trace trace, Dice dice)
        implements Source, SharedSource, SharedSource.Claims {
    /** With this system property, heirs take every handover for a clean one and fence nobody. Some seeds must then fail. */
    public static final String NO_FENCE = "simulator.noFence";

    static final String GROUP = "g";

    @Override
    public SourceReader open(SourceContext context) throws IOException {
        return new SimulatedMember(this, context);
    }

    @Override
    public boolean canReplay() {
        return true;
    }

    @Override
    public Optional<SharedSource> shared() {
        return Optional.of(this);
    }

    @Override
    public String group() {
        return GROUP;
    }

    @Override
    public boolean recognizes(Span span) {
        return true;
    }

    @Override
    public Claims claims() {
        return this;
    }

    @Override
    public Map<String, Ownership> lookUp(Set<String> streams) throws IOException {
        List<Broker.Status> partitions = broker.fetch();
        Map<String, Ownership> found = new HashMap<>();
        for (String name : streams) {
            TopicPartition id = StreamId.partitionOf(name);
            StreamId stream = StreamId.ofName(name).orElseThrow();
            Lineage lineage = stream.lineage(GROUP, id);
            found.put(
                    name,
                    claimIn(partitions.get(id.partition()).commit())
                            .flatMap(claim -> claim.ownershipOf(stream, lineage))
                            .orElse(Claim.withoutClaim(stream, lineage, Ownership.HELD, List.of())));
        }
        return found;
    }

    static Optional<Claim> claimIn(Broker.@Nullable Commit commit) {
        return Optional.ofNullable(commit)
                .flatMap(stored -> CommitMetadata.parse(new OffsetAndMetadata(stored.offset(), stored.metadata())));
    }

    @Override
    public List<PartitionStatus> partitions() {
        throw new UnsupportedOperationException();
    }
}
