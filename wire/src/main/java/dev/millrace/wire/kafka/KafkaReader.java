package dev.millrace.wire.kafka;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.Deadline;
import dev.millrace.api.Failures;
import dev.millrace.api.source.SourceContext;
import dev.millrace.api.source.SourceReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.apache.kafka.common.errors.RetriableException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A member of a consumer group. It commits an offset only once the channels call it safe. */
final class KafkaReader implements SourceReader, ConsumerRebalanceListener {
    private static final Logger LOG = LoggerFactory.getLogger(KafkaReader.class);
    private static final Duration POLL = Duration.ofMillis(100);
    private static final Duration COMMIT_INTERVAL = Duration.ofMillis(500);

    /** How long the group is kept waiting for a sink, before a partition is given up with events uncommitted. */
    private static final Duration HANDOVER = Duration.ofSeconds(8);

    private static final Duration SILENCE = Duration.ofSeconds(15);

    private final SourceContext context;
    private final Consumer<ByteBuffer, ByteBuffer> consumer;
    private final Claims claims;
    private final RecordBatches batches;
    private final Map<TopicPartition, Partition> owned = new HashMap<>();

    /** Assigned, and paused until it is known where to read them from. */
    private final Set<TopicPartition> unclaimed = new HashSet<>();

    private Deadline nextCommit = Deadline.in(COMMIT_INTERVAL);
    private Deadline contactDue = Deadline.in(SILENCE.multipliedBy(2));
    private boolean stopping;

    KafkaReader(Subscription subscription, RecordMapping mapping, SourceContext context) throws IOException {
        this.context = context;
        consumer = subscription.connect(context);
        claims = new Claims(consumer, subscription.reset(), context);
        batches = new RecordBatches(mapping, context);
        subscription.subscribe(consumer, this);
    }

    @Override
    public boolean poll() throws IOException {
        try {
            if (!unclaimed.isEmpty()) {
                own(claims.claim(Set.copyOf(unclaimed)));
            }
        } catch (RetriableException | RebalanceInProgressException | CommitFailedException e) {
            LOG.debug("Source {} will claim its partitions after the next poll", context.name(), e);
        }
        consumer.resume(consumer.paused().stream().filter(owned::containsKey).toList());
        try {
            ConsumerRecords<ByteBuffer, ByteBuffer> records = consumer.poll(POLL);
            for (TopicPartition id : records.partitions()) {
                batches.put(requireNonNull(owned.get(id)), records.records(id));
            }
        } catch (OffsetOutOfRangeException e) {
            restart(e);
        }
        commitInTime();
        return true;
    }

    @Override
    public void hold() throws IOException {
        consumer.pause(consumer.assignment());
        try {
            consumer.poll(Duration.ZERO);
        } catch (OffsetOutOfRangeException e) {
            restart(e);
        }
        commitInTime();
    }

    private void own(List<Partition> partitions) {
        for (Partition partition : partitions) {
            consumer.seek(partition.id(), partition.next());
            owned.put(partition.id(), partition);
            unclaimed.remove(partition.id());
        }
        LOG.info(
                "Source {} reads {}",
                context.name(),
                partitions.stream()
                        .map(each -> each.id() + " from " + each.next())
                        .sorted()
                        .collect(Collectors.joining(", ")));
    }

    /** Goes on at the oldest record that is left, whatever {@code auto.offset.reset} says: the newest would skip some. */
    private void restart(OffsetOutOfRangeException failure) throws IOException {
        Map<TopicPartition, Long> offsets = new HashMap<>(consumer.beginningOffsets(failure.partitions(), Claims.CALL));
        if (failure instanceof LogTruncationException truncation) {
            truncation.divergentOffsets().forEach((id, at) -> offsets.put(id, at.offset()));
        }
        offsets.keySet().retainAll(owned.keySet());
        LOG.warn(
                "Source {} finds that Kafka no longer has {}: retention passed it, or the topic was cut or made anew",
                context.name(),
                failure.offsetOutOfRangePartitions());
        own(claims.beginEpochs(offsets));
    }

    private void commitInTime() {
        if (nextCommit.hasPassed()) {
            nextCommit = Deadline.in(COMMIT_INTERVAL);
            report();
            Map<Partition, Long> safe = newlySafe(owned.values());
            if (!safe.isEmpty()) {
                consumer.commitAsync(commitsOf(safe), (offsets, failure) -> {
                    if (failure == null) {
                        safe.forEach(Partition::confirm);
                    }
                });
            }
        }
    }

    /** A consumer whose brokers are gone does not fail; it only falls silent. */
    private void report() {
        context.level(
                "LagEvents",
                owned.keySet().stream()
                        .mapToLong(id -> consumer.currentLag(id).orElse(0))
                        .sum());
        if (consumer.metrics().entrySet().stream()
                .anyMatch(metric -> metric.getKey().name().equals("last-heartbeat-seconds-ago")
                        && metric.getValue().metricValue() instanceof Double seconds
                        && seconds >= 0
                        && seconds < SILENCE.toSeconds())) {
            contactDue = Deadline.in(SILENCE);
        }
        context.trouble(contactDue.hasPassed() ? "it has no contact with its Kafka group" : "");
    }

    private Map<Partition, Long> newlySafe(Collection<Partition> partitions) {
        Map<Partition, Long> safe = new HashMap<>();
        for (Partition partition : partitions) {
            long offset = context.safeOffset(partition.stream());
            if (offset > partition.committed()) {
                safe.put(partition, offset);
            }
        }
        return safe;
    }

    private static Map<TopicPartition, OffsetAndMetadata> commitsOf(Map<Partition, Long> offsets) {
        return offsets.entrySet().stream()
                .collect(Collectors.toMap(
                        entry -> entry.getKey().id(), entry -> entry.getKey().commitOf(entry.getValue())));
    }

    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
        // Without any position the consumer would fail this poll.
        partitions.forEach(id -> consumer.seek(id, 0));
        consumer.pause(partitions);
        unclaimed.addAll(partitions);
    }

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
        List<Partition> leaving =
                partitions.stream().map(owned::get).filter(Objects::nonNull).toList();
        onPartitionsLost(partitions);
        try {
            Map<String, Long> ends = leaving.stream()
                    .filter(each -> each.next() > each.committed())
                    .collect(Collectors.toMap(Partition::stream, Partition::next));
            if (!stopping && !context.awaitSafe(ends, HANDOVER)) {
                LOG.warn(
                        "Source {} gives up {} before its sinks have delivered all of it; the next reader may repeat the rest",
                        context.name(),
                        partitions);
            }
            commit(leaving);
        } catch (IOException | KafkaException e) {
            LOG.warn(
                    "Source {} could not commit {}; the next reader may repeat events: {}",
                    context.name(),
                    partitions,
                    Failures.describe(e));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public void onPartitionsLost(Collection<TopicPartition> partitions) {
        partitions.forEach(owned::remove);
        partitions.forEach(unclaimed::remove);
    }

    private void commit(Collection<Partition> partitions) {
        Map<Partition, Long> safe = newlySafe(partitions);
        if (!safe.isEmpty()) {
            consumer.commitSync(commitsOf(safe), Claims.CALL);
        }
    }

    @Override
    public void close() {
        stopping = true;
        onPartitionsRevoked(List.copyOf(owned.keySet()));
        consumer.close(CloseOptions.timeout(Claims.CALL)
                .withGroupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP));
    }
}
