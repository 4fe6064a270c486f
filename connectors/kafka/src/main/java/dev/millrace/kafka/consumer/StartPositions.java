package dev.millrace.kafka.consumer;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.Batch;
import dev.millrace.api.Position;
import dev.millrace.api.Span;
import dev.millrace.api.source.SourceContext;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides where partitions are read from, by the rules in this package's description. Call its methods only when all
 * that was put is in the channels.
 */
final class StartPositions {
    private static final Logger LOG = LoggerFactory.getLogger(StartPositions.class);
    private static final String BY_DURATION = "by_duration:";

    private final Subscription subscription;
    private final Brokers brokers;
    private final SourceContext context;
    private final String group;

    StartPositions(Subscription subscription, Brokers brokers, SourceContext context) {
        this.subscription = subscription;
        this.brokers = brokers;
        this.context = context;
        group = subscription.group();
    }

    /**
     * Applies {@code auto.offset.reset} if this is the group's first start, by storing a position for every partition.
     * It must come before joining the group, so that members who start together all find the group without offsets.
     */
    void applyResetAtFirstStart(Map<String, Brokers.Topic> topics) throws IOException {
        if (Set.of("earliest", "none").contains(subscription.reset())
                || context.positions().stream().anyMatch(this::isOfThisGroup)) {
            return;
        }
        List<TopicPartition> all = Brokers.partitionsOf(topics);
        if (all.isEmpty()) {
            // This empty stream records the start, so that a topic which appears later is read whole.
            String note = new Checkpoint(group, TopicIdentity.UNKNOWN, 0, new TreeMap<>()).format();
            context.put(Batch.marker(new Span("group " + group, 0, 0, 0, note, Span.Kind.RETAINED)));
        } else if (!brokers.hasOffsets(group, all)) {
            store(resetOffsets(all).entrySet().stream()
                    .map(start -> newStream(start.getKey(), identity(topics, start.getKey()), start.getValue()))
                    .toList());
        }
    }

    private Map<TopicPartition, OffsetAndMetadata> resetOffsets(List<TopicPartition> partitions) {
        IsolationLevel isolation = subscription.isolation();
        Map<TopicPartition, OffsetAndMetadata> offsets =
                new HashMap<>(brokers.offsets(partitions, OffsetSpec.latest(), isolation));
        if (subscription.reset().startsWith(BY_DURATION)) {
            Duration age = Duration.parse(subscription.reset().substring(BY_DURATION.length()));
            long since = Math.max(0, context.clock().millis() - age.toMillis());
            offsets.putAll(brokers.offsets(partitions, OffsetSpec.forTimestamp(since), isolation));
        }
        return offsets;
    }

    /** Finds and commits the position of each newly assigned partition. Those of deleted topics are left out. */
    List<PartitionStream> find(Consumer<?, ?> consumer, Set<TopicPartition> assigned) throws IOException {
        Map<String, Brokers.Topic> topics =
                brokers.describe(assigned.stream().map(TopicPartition::topic).collect(Collectors.toSet()));
        Set<TopicPartition> existing = new HashSet<>(Brokers.partitionsOf(topics));
        existing.retainAll(assigned);
        if (existing.isEmpty()) {
            return List.of();
        }
        Map<TopicPartition, OffsetAndMetadata> commits = consumer.committed(existing, Brokers.CALL_TIMEOUT);
        Map<String, List<Position>> stored = storedByPartition();
        List<PartitionStream> found = new ArrayList<>();
        List<TopicPartition> unread = new ArrayList<>();
        for (TopicPartition id : existing) {
            TopicIdentity topic = identity(topics, id);
            List<Position> known = stored.getOrDefault(id.toString(), List.of());
            OffsetAndMetadata commit = commits.get(id);
            if (commit == null && known.isEmpty() && subscription.reset().equals("none")) {
                throw new IOException("the group has no offset for " + id + ", and auto.offset.reset is none; set one");
            }
            List<Position> usable = known.stream()
                    .filter(at -> isOfThisGroup(at) && topicOf(at).matches(topic))
                    .toList();
            (commit == null ? withoutCommit(id, topic, usable) : fromCommit(id, topic, commit, usable))
                    .ifPresentOrElse(found::add, () -> unread.add(id));
            if (usable.isEmpty() && known.stream().anyMatch(at -> topicOf(at).wasReplacedBy(topic))) {
                LOG.warn(
                        "Source {} finds that the topic of {} was deleted and created again; what was unread in the old one is lost",
                        context.name(),
                        id);
            }
        }
        if (!unread.isEmpty()) {
            brokers.oldest(unread).forEach((id, oldest) -> found.add(newStream(id, identity(topics, id), oldest)));
        }
        commitAndStore(consumer, found);
        return found;
    }

    private Optional<PartitionStream> fromCommit(
            TopicPartition id, TopicIdentity topic, OffsetAndMetadata commit, List<Position> stored) {
        CommitMetadata metadata = CommitMetadata.parse(commit.metadata()).orElse(null);
        if (metadata == null) {
            return Optional.of(newStream(id, topic, commit));
        }
        if (metadata.topic().wasReplacedBy(topic)) {
            return Optional.empty();
        }
        if (!metadata.topic().matches(topic)) {
            // A mirroring tool translated the offset. All else in the commit describes the other cluster.
            return Optional.of(newStream(id, topic, new OffsetAndMetadata(commit.offset())));
        }
        String stream = PartitionStream.stream(id, metadata.streamId());
        return Optional.of(stored.stream()
                .filter(at -> at.stream().equals(stream) && at.offset() >= commit.offset())
                .findAny()
                .map(at -> PartitionStream.resume(id, topic, group, at, commit.offset()))
                .orElseGet(() -> newStream(id, topic, commit)));
    }

    private Optional<PartitionStream> withoutCommit(TopicPartition id, TopicIdentity topic, List<Position> stored) {
        return stored.stream()
                .reduce((older, newer) -> newer)
                .map(at -> PartitionStream.resume(
                        id, topic, group, at, Math.max(at.begin(), context.safeOffset(at.stream()))));
    }

    /** Ends a partition's stream, and begins another at an offset that the first had passed. */
    PartitionStream rewind(Consumer<?, ?> consumer, PartitionStream old, OffsetAndMetadata start) throws IOException {
        PartitionStream partition = newStream(old.id(), old.topic(), start);
        commitAndStore(consumer, List.of(partition));
        return partition;
    }

    private PartitionStream newStream(TopicPartition id, TopicIdentity topic, OffsetAndMetadata start) {
        return PartitionStream.newStream(id, topic, group, context.agentId(), start);
    }

    private void commitAndStore(Consumer<?, ?> consumer, List<PartitionStream> partitions) throws IOException {
        consumer.commitSync(
                partitions.stream()
                        .collect(Collectors.toMap(PartitionStream::id, each -> each.commitOf(each.committed()))),
                Brokers.CALL_TIMEOUT);
        store(partitions);
    }

    /** Tells the channels of each stream, and lets them forget the earlier streams of its partition. */
    private void store(Collection<PartitionStream> partitions) throws IOException {
        Map<String, List<Position>> stored = storedByPartition();
        for (PartitionStream partition : partitions) {
            context.put(Batch.marker(partition.advanceTo(partition.next())));
            for (Position old : stored.getOrDefault(partition.id().toString(), List.of())) {
                if (!old.stream().equals(partition.stream())) {
                    context.put(Batch.marker(new Span(
                            old.stream(), old.begin(), old.offset(), old.offset(), old.note(), Span.Kind.LAST)));
                }
            }
        }
    }

    /** The channels' positions by {@code TOPIC-PARTITION}, oldest stream first. */
    private Map<String, List<Position>> storedByPartition() {
        return context.positions().stream()
                .collect(Collectors.groupingBy(at -> at.stream().split("@", 2)[0]));
    }

    private boolean isOfThisGroup(Position position) {
        return Checkpoint.parse(position.note())
                .map(note -> note.group().equals(group))
                .orElseGet(() -> position.stream().contains("@" + CommitMetadata.STREAM_PREFIX));
    }

    private static TopicIdentity topicOf(Position position) {
        return Checkpoint.parse(position.note()).map(Checkpoint::topic).orElse(TopicIdentity.UNKNOWN);
    }

    private static TopicIdentity identity(Map<String, Brokers.Topic> topics, TopicPartition id) {
        return requireNonNull(topics.get(id.topic())).identity();
    }
}
