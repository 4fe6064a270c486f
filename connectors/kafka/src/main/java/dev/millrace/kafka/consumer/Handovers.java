package dev.millrace.kafka.consumer;

import dev.millrace.api.Failures;
import dev.millrace.api.source.SourceContext;
import dev.millrace.api.takeover.Handover;
import dev.millrace.api.takeover.Predecessor;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.kafka.common.KafkaException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the claims in Kafka and the agent's sinks in step, as a member gains, reads and gives up partitions. */
final class Handovers {
    private static final Logger LOG = LoggerFactory.getLogger(Handovers.class);

    /** A revocation waits up to this many steps for the sinks to deliver what was read, which spares the heir work. */
    private static final int DRAIN_STEPS = 3;

    private static final Duration DRAIN_STEP = Duration.ofSeconds(1);

    /** How long a revocation then waits for the sinks to commit what they have taken. */
    private static final Duration COMMIT_WAIT = Duration.ofSeconds(4);

    private final OffsetCommitter committer;
    private final SourceContext context;
    private final Optional<Handover> sinks;

    Handovers(OffsetCommitter committer, SourceContext context) {
        this.committer = committer;
        this.context = context;
        sinks = context.handover();
    }

    /** Describes this agent as its claims name it. */
    static Predecessor self(SourceContext context) {
        return new Predecessor(
                context.agentId(), context.handover().map(Handover::locations).orElse(Map.of()));
    }

    /** Stores the claims of streams, and then tells the sinks. Only after that may their records be put. */
    void claim(Collection<PartitionStream> partitions) throws IOException {
        committer.commitSync(partitions);
        sinks.ifPresent(all -> partitions.forEach(partition -> all.claimed(partition.stream(), partition.ownership())));
    }

    /** Logs, for each agent that left these partitions without a handover, that a takeover begins. */
    void reportTakeovers(Collection<PartitionStream> partitions) {
        Map<String, Set<String>> byAgent = new TreeMap<>();
        for (PartitionStream partition : partitions) {
            Owners owners = partition.claim().owners();
            for (Predecessor former : owners.predecessors()) {
                if (!owners.clean() && !former.agentId().equals(context.agentId())) {
                    byAgent.computeIfAbsent(former.agentId(), any -> new TreeSet<>())
                            .add(partition.id().toString());
                }
            }
        }
        byAgent.forEach((agent, ids) -> LOG.info(
                "Source {} takes over {} from agent {}, which may have delivered more than it committed",
                context.name(),
                String.join(", ", ids),
                agent));
    }

    /** Stores that retention has removed the offsets from a stream's position up to the log's start. */
    void claimGap(PartitionStream partition, long logStart) throws IOException {
        committer.verifyOwnership(List.of(partition));
        partition.setClaim(partition.claim().withGap(partition.next(), logStart));
        claim(List.of(partition));
    }

    /** Ends a stream that is wholly delivered, in favor of another of the same partition. */
    void replace(PartitionStream old, PartitionStream next) throws IOException {
        committer.verifyOwnership(List.of(old));
        claim(List.of(next));
        lose(List.of(old));
    }

    /** Commits what the sinks have delivered since the last call, without waiting for the answer. */
    void commitProgress(Collection<PartitionStream> owned) {
        owned.forEach(this::noteProgress);
        committer.commitAsync(owned);
    }

    private void noteProgress(PartitionStream partition) {
        String stream = partition.stream();
        if (sinks.map(all -> all.isTakenOver(stream)).orElse(true)) {
            partition.setClaim(partition.claim().with(partition.claim().owners().takenOver()));
        }
        Map<String, Long> byChannel =
                sinks.map(all -> all.deliveredByChannel(stream)).orElse(Map.of());
        partition.delivered(context.deliveredOffset(stream), byChannel);
    }

    /** Gives partitions up with a last commit. Whatever goes wrong here only leaves more work to their heirs. */
    void release(Collection<PartitionStream> partitions, boolean mayWait) {
        if (partitions.isEmpty()) {
            return;
        }
        try {
            try {
                if (mayWait) {
                    drain(partitions);
                }
            } finally {
                revoke(partitions, mayWait ? COMMIT_WAIT : Duration.ZERO);
            }
            for (PartitionStream partition : partitions) {
                noteProgress(partition);
                if (partition.committed() >= partition.maxOffset()) {
                    partition.setClaim(
                            partition.claim().with(partition.claim().owners().release()));
                }
            }
            committer.verifyOwnership(partitions);
            committer.commitSync(partitions);
        } catch (IOException | KafkaException e) {
            LOG.warn(
                    "Source {} could not commit {}, so the next reader starts at an earlier offset: {}",
                    context.name(),
                    partitions.stream().map(PartitionStream::id).toList(),
                    Failures.describe(e));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Waits for the sinks to deliver all that was read, for as long as their pace promises that they will. */
    private void drain(Collection<PartitionStream> partitions) throws IOException, InterruptedException {
        Map<String, Long> ends =
                partitions.stream().collect(Collectors.toMap(PartitionStream::stream, PartitionStream::next));
        long left = undelivered(partitions);
        for (int steps = DRAIN_STEPS - 1; left > 0 && !context.awaitDelivered(ends, DRAIN_STEP); steps--) {
            long before = left;
            left = undelivered(partitions);
            if (left > (before - left) * steps) {
                return;
            }
        }
    }

    private long undelivered(Collection<PartitionStream> partitions) {
        return partitions.stream()
                .mapToLong(each -> each.next() - Math.max(each.committed(), context.deliveredOffset(each.stream())))
                .sum();
    }

    /** Tells the sinks of streams that this member no longer reads, and for which it may commit nothing more. */
    void lose(Collection<PartitionStream> partitions) {
        try {
            revoke(partitions, Duration.ZERO);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void revoke(Collection<PartitionStream> partitions, Duration wait) throws InterruptedException {
        if (sinks.isPresent()) {
            sinks.get().revoked(partitions.stream().map(PartitionStream::stream).collect(Collectors.toSet()), wait);
        }
    }
}
