package dev.millrace.kafka.consumer;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.Batch;
import dev.millrace.api.Position;
import dev.millrace.api.Span;
import dev.millrace.api.source.SourceContext;
import dev.millrace.api.takeover.Predecessor;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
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
    private final Predecessor self;
    private final Map<TopicPartition, Long> reportedGapEnds = new HashMap<>();

    StartPositions(Subscription subscription, Brokers brokers, SourceContext context) {
        this.subscription = subscription;
        this.brokers = brokers;
        this.context = context;
        group = subscription.group();
        self = Handovers.self(context);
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
        } else if (brokers.committed(group, all).isEmpty()) {
            store(resetOffsets(all).entrySet().stream()
                    .map(start -> newLineage(start.getKey(), identity(topics, start.getKey()), start.getValue()))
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

    /** Finds and claims the position of each newly assigned partition. Those of deleted topics are left out. */
    List<PartitionStream> find(Consumer<?, ?> consumer, Handovers handovers, Set<TopicPartition> assigned)
            throws IOException {
        Map<String, Brokers.Topic> topics =
                brokers.describe(assigned.stream().map(TopicPartition::topic).collect(Collectors.toSet()));
        Set<TopicPartition> existing = new HashSet<>(Brokers.partitionsOf(topics));
        existing.retainAll(assigned);
        Map<TopicPartition, Long> logStarts = brokers.availableLogStarts(existing);
        if (logStarts.isEmpty()) {
            return List.of();
        }
        Map<TopicPartition, OffsetAndMetadata> commits = consumer.committed(logStarts.keySet(), Brokers.CALL_TIMEOUT);
        Map<String, List<Position>> stored = storedByPartition();
        List<PartitionStream> found = new ArrayList<>();
        for (TopicPartition id : logStarts.keySet()) {
            TopicIdentity topic = identity(topics, id);
            long logStart = logStarts.get(id);
            List<Position> known = stored.getOrDefault(id.toString(), List.of());
            OffsetAndMetadata commit = commits.get(id);
            if (commit == null && known.isEmpty() && subscription.reset().equals("none")) {
                throw new IOException("the group has no offset for " + id + ", and auto.offset.reset is none; set one");
            }
            List<Position> usable = known.stream()
                    .filter(at -> isOfThisGroup(at) && topicOf(at).matches(topic))
                    .toList();
            found.add((commit == null
                            ? withoutCommit(id, topic, usable)
                            : fromCommit(id, topic, commit, usable, logStart))
                    .orElseGet(() -> newLineage(id, topic, new OffsetAndMetadata(logStart))));
            if (usable.isEmpty() && known.stream().anyMatch(at -> topicOf(at).wasReplacedBy(topic))) {
                LOG.warn(
                        "Source {} finds that the topic of {} was deleted and created again; what was unread in the old one is lost",
                        context.name(),
                        id);
            }
        }
        handovers.claim(found);
        handovers.reportTakeovers(found);
        store(found);
        return found;
    }

    private Optional<PartitionStream> fromCommit(
            TopicPartition id, TopicIdentity topic, OffsetAndMetadata commit, List<Position> stored, long logStart) {
        Claim last = CommitMetadata.parse(commit).orElse(null);
        if (last == null) {
            return Optional.of(newLineage(id, topic, commit));
        }
        if (last.topic().wasReplacedBy(topic)) {
            return Optional.empty();
        }
        if (!last.topic().matches(topic)) {
            // A mirroring tool copied the commit. All but its offset describes the other cluster.
            return Optional.of(newLineage(id, topic, new OffsetAndMetadata(commit.offset())));
        }
        for (Position at : stored) {
            if (at.stream().equals(last.stream().name(id)) && at.offset() >= commit.offset()) {
                return Optional.of(PartitionStream.resume(
                        id, group, last.resumedBy(self, topic, at.begin()), at, commit.offset()));
            }
        }
        // A gap is reported before it is claimed, since a claim that seems to fail may take effect and hide it.
        if (logStart > commit.offset() && !Objects.equals(reportedGapEnds.put(id, logStart), logStart)) {
            OffsetRecovery.reportGap(
                    context, id, commit.offset(), logStart, !last.owners().released());
        }
        return Optional.of(PartitionStream.begin(
                id,
                group,
                last.passedTo(self, topic, commit.offset(), logStart),
                commit.leaderEpoch().filter(any -> logStart <= commit.offset())));
    }

    /**
     * Goes on where the channels stand. Later epochs of the stored stream's lineage may have existed, so this takes a new
     * lineage. The stored stream stays held, and delivers what each channel has of it.
     */
    private Optional<PartitionStream> withoutCommit(TopicPartition id, TopicIdentity topic, List<Position> stored) {
        return stored.stream().reduce((older, newer) -> newer).map(at -> {
            Optional<Integer> leaderEpoch =
                    Checkpoint.parse(at.note()).flatMap(note -> Checkpoint.epochAt(note.leaderEpochs(), at.offset()));
            PartitionStream partition = newLineage(id, topic, new OffsetAndMetadata(at.offset(), leaderEpoch, ""));
            context.handover()
                    .ifPresent(sinks -> partition.delivered(at.offset(), sinks.receivedByChannel(at.stream())));
            return partition;
        });
    }

    /** Ends a partition's stream, and begins another lineage at an offset that the first had passed. */
    PartitionStream rewind(Handovers handovers, PartitionStream old, OffsetAndMetadata start) throws IOException {
        PartitionStream partition = newLineage(old.id(), old.topic(), start);
        // The predecessors' files must be finished all the same.
        partition.setClaim(partition.claim().with(old.claim().owners()));
        handovers.replace(old, partition);
        store(List.of(partition));
        return partition;
    }

    private PartitionStream newLineage(TopicPartition id, TopicIdentity topic, OffsetAndMetadata start) {
        Claim claim =
                Claim.first(StreamId.ofNewLineage(self.agentId(), topic), topic, start.offset(), Owners.first(self));
        return PartitionStream.begin(id, group, claim, start.leaderEpoch());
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
        return Checkpoint.isOfGroup(group, position.stream(), position.note());
    }

    private static TopicIdentity topicOf(Position position) {
        return Checkpoint.parse(position.note()).map(Checkpoint::topic).orElse(TopicIdentity.UNKNOWN);
    }

    private static TopicIdentity identity(Map<String, Brokers.Topic> topics, TopicPartition id) {
        return requireNonNull(topics.get(id.topic())).identity();
    }
}
