package dev.millrace.kafka.consumer;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.takeover.Lineage;
import dev.millrace.api.takeover.Ownership;
import dev.millrace.api.takeover.PartitionStatus;
import dev.millrace.api.takeover.SharedSource;
import dev.millrace.kafka.client.KafkaClients;
import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Reads the claims of a group from its coordinator, without being a member. */
final class GroupClaims implements SharedSource.Claims {
    private static final Duration TIMEOUT = Duration.ofSeconds(5);

    private final Subscription subscription;
    private @Nullable Brokers connected;

    GroupClaims(Subscription subscription) {
        this.subscription = subscription;
    }

    @Override
    public Map<String, Ownership> lookUp(Set<String> streams) throws IOException {
        try {
            Brokers brokers = brokers();
            Map<TopicPartition, OffsetAndMetadata> commits = brokers.committed(
                    subscription.group(),
                    streams.stream().map(StreamId::partitionOf).distinct().toList());
            Map<String, Ownership> found = new HashMap<>();
            for (String name : streams) {
                TopicPartition id = StreamId.partitionOf(name);
                found.put(name, ownership(brokers, id, StreamId.ofName(name).orElseThrow(), commits.get(id)));
            }
            return found;
        } catch (KafkaException e) {
            throw KafkaClients.failure(e);
        }
    }

    private Ownership ownership(
            Brokers brokers, TopicPartition id, StreamId stream, @Nullable OffsetAndMetadata commit) {
        Lineage lineage = stream.lineage(subscription.group(), id);
        Optional<Claim> claim = CommitMetadata.parse(commit);
        return claim.flatMap(it -> it.ownershipOf(stream, lineage)).orElseGet(() -> {
            // A member of version 1 keeps no lineage, and reads from the group's offset or the log's start.
            boolean isTakenByVersion1 =
                    claim.filter(it -> it.stream().descendsFromVersion1()).isPresent()
                            && !stream.isVersion1()
                            && isOfPresentTopic(brokers, id, stream);
            long limit = isTakenByVersion1
                    ? requireNonNull(brokers.oldest(List.of(id)).get(id)).offset()
                    : Ownership.HELD;
            return Claim.withoutClaim(stream, lineage, limit, List.of());
        });
    }

    /** False if the topic was deleted since, or the source now reads another cluster. */
    private static boolean isOfPresentTopic(Brokers brokers, TopicPartition id, StreamId stream) {
        return brokers.describe(List.of(id.topic())).values().stream()
                .anyMatch(topic -> topic.identity().digest().equals(stream.topic()));
    }

    @Override
    public List<PartitionStatus> partitions() throws IOException {
        try {
            Brokers brokers = brokers();
            Map<String, Brokers.Topic> topics = subscription.describe(brokers);
            List<TopicPartition> all = Brokers.partitionsOf(topics);
            var commits = brokers.committed(subscription.group(), all);
            var starts = brokers.oldest(all);
            var ends = brokers.offsets(all, OffsetSpec.latest(), subscription.isolation());
            return all.stream()
                    .sorted(Comparator.comparing(TopicPartition::topic).thenComparing(TopicPartition::partition))
                    .map(id -> {
                        TopicIdentity topic =
                                requireNonNull(topics.get(id.topic())).identity();
                        Optional<Claim> claim = CommitMetadata.parse(commits.get(id))
                                .filter(found -> found.topic().matches(topic));
                        return new PartitionStatus(
                                id.toString(),
                                claim.map(found -> found.stream().lineage(subscription.group(), id)),
                                offset(commits.get(id)),
                                offset(starts.get(id)),
                                offset(ends.get(id)),
                                claim.map(found -> found.owners().all()).orElse(List.of()),
                                claim.map(Claim::gaps).orElse(List.of()));
                    })
                    .toList();
        } catch (KafkaException e) {
            throw KafkaClients.failure(e);
        }
    }

    private static long offset(@Nullable OffsetAndMetadata at) {
        return at == null ? -1 : at.offset();
    }

    private synchronized Brokers brokers() throws IOException {
        if (connected == null) {
            connected = new Brokers(subscription.config(), TIMEOUT);
        }
        return connected;
    }

    @Override
    public synchronized void close() {
        if (connected != null) {
            connected.close();
            connected = null;
        }
    }
}
