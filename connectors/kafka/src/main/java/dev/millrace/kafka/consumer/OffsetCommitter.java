package dev.millrace.kafka.consumer;

import dev.millrace.api.Deadline;
import dev.millrace.api.Metric;
import dev.millrace.api.source.SourceContext;
import dev.millrace.kafka.client.KafkaSettings;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.OffsetMetadataTooLarge;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Commits the offsets of a member's partitions, each with its claim. */
final class OffsetCommitter {
    private static final Logger LOG = LoggerFactory.getLogger(OffsetCommitter.class);

    /** For this long after a commit was accepted, no heir can have come and gone. */
    private static final Duration TRUST = Duration.ofSeconds(3);

    private final Consumer<?, ?> consumer;
    private final SourceContext context;
    private final boolean usesConsumerProtocol;

    /** A claim rarely changes from one commit to the next, and compressing it takes time. */
    private final Map<Claim, CommitMetadata> encoded = new WeakHashMap<>();

    private int metadataLimit = CommitMetadata.DEFAULT_LIMIT;
    private boolean hasWarned;
    private Deadline trustedUntil = Deadline.in(Duration.ZERO);

    OffsetCommitter(Consumer<?, ?> consumer, Subscription subscription, SourceContext context) {
        this.consumer = consumer;
        this.context = context;
        usesConsumerProtocol = KafkaSettings.usesConsumerProtocol(subscription.config());
    }

    /** Commits these partitions, and waits for the answer. */
    void commitSync(Collection<PartitionStream> partitions) throws IOException {
        for (int refused = Integer.MAX_VALUE; ; ) {
            Map<TopicPartition, OffsetAndMetadata> commits = commitsOf(partitions);
            if (longest(commits) >= refused) {
                throw new IOException("the brokers refuse " + refused + " bytes of metadata in an offset commit;"
                        + " set their offset.metadata.max.bytes to its default, " + CommitMetadata.DEFAULT_LIMIT);
            }
            long began = System.nanoTime();
            try {
                consumer.commitSync(commits, Brokers.CALL_TIMEOUT);
                partitions.forEach(partition -> partition.confirm(partition.commit()));
                return;
            } catch (OffsetMetadataTooLarge e) {
                refused = longest(commits);
                lowerLimit(refused);
            } finally {
                context.counter(Metric.KAFKA_COMMIT_MILLIS).addMillisSince(began);
            }
        }
    }

    /** Commits those of the member's partitions that have changed. A commit that fails is made good by the next. */
    void commitAsync(Collection<PartitionStream> owned) {
        Map<PartitionStream, PartitionStream.Commit> due = owned.stream()
                .filter(PartitionStream::needsCommit)
                .collect(Collectors.toMap(partition -> partition, PartitionStream::commit));
        if (due.isEmpty()) {
            return;
        }
        Deadline trust = Deadline.in(TRUST);
        if (trustedUntil.hasPassed()) {
            verifyOwnership(owned);
        }
        Map<TopicPartition, OffsetAndMetadata> commits = commitsOf(due.keySet());
        long began = System.nanoTime();
        consumer.commitAsync(commits, (offsets, failure) -> {
            context.counter(Metric.KAFKA_COMMIT_MILLIS).addMillisSince(began);
            if (failure == null) {
                due.forEach(PartitionStream::confirm);
                trustedUntil = trust;
            } else if (failure instanceof OffsetMetadataTooLarge) {
                lowerLimit(longest(commits));
            }
        });
    }

    /**
     * Throws {@link CommitFailedException} if a later claim has replaced one of these. Under the consumer protocol, a
     * member that was expelled commits without an epoch until its next poll, which the coordinator accepts while the
     * group is empty. The classic protocol refuses such a commit by itself.
     */
    void verifyOwnership(Collection<PartitionStream> partitions) {
        if (!usesConsumerProtocol) {
            return;
        }
        Map<TopicPartition, OffsetAndMetadata> commits = consumer.committed(
                partitions.stream().map(PartitionStream::id).collect(Collectors.toSet()), Brokers.CALL_TIMEOUT);
        for (PartitionStream partition : partitions) {
            OffsetAndMetadata commit = commits.get(partition.id());
            if (commit != null
                    && CommitMetadata.parse(commit)
                            .filter(claim -> claim.stream().equals(partition.claim().stream()))
                            .isEmpty()) {
                throw new CommitFailedException("another member has claimed " + partition.id());
            }
        }
    }

    private Map<TopicPartition, OffsetAndMetadata> commitsOf(Collection<PartitionStream> partitions) {
        Map<TopicPartition, OffsetAndMetadata> commits = new HashMap<>();
        for (PartitionStream partition : partitions) {
            CommitMetadata metadata =
                    encoded.computeIfAbsent(partition.claim(), claim -> CommitMetadata.of(claim, metadataLimit));
            if (!metadata.isWhole() && !hasWarned) {
                hasWarned = true;
                LOG.warn(
                        "Source {} cannot name all its sinks in {} bytes of offset metadata. An agent that takes over"
                                + " from it may repeat events. Give it fewer sinks, or a broker with the default offset.metadata.max.bytes",
                        context.name(),
                        metadataLimit);
            }
            long offset = partition.committed();
            commits.put(
                    partition.id(),
                    new OffsetAndMetadata(offset, partition.epochAt(offset), metadata.forOffset(offset)));
        }
        return commits;
    }

    /** The brokers do not say what their limit is, so it is found by trial. */
    private void lowerLimit(int refused) {
        metadataLimit = Math.min(metadataLimit, refused * 3 / 4);
        encoded.clear();
    }

    private static int longest(Map<TopicPartition, OffsetAndMetadata> commits) {
        return commits.values().stream()
                .mapToInt(commit -> commit.metadata().length())
                .max()
                .orElse(0);
    }
}
