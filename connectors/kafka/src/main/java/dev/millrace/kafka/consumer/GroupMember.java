package dev.millrace.kafka.consumer;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.Batch;
import dev.millrace.api.Deadline;
import dev.millrace.api.Metric;
import dev.millrace.api.source.SourceContext;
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
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.apache.kafka.common.errors.RetriableException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A member of a consumer group, which follows its assignment and puts the records of its partitions. */
final class GroupMember implements ConsumerRebalanceListener {
    private static final Logger LOG = LoggerFactory.getLogger(GroupMember.class);
    private static final Duration POLL = Duration.ofMillis(100);

    /**
     * The poll that assigns partitions returns no records, since they are paused until they are positioned. It is
     * therefore short.
     */
    private static final Duration JOIN_POLL = Duration.ofMillis(20);

    private static final Duration COMMIT_INTERVAL = Duration.ofMillis(500);

    /** The pause after a search for positions that waited in vain for a leader, so that other partitions are read. */
    private static final Duration SEARCH_PAUSE = Duration.ofSeconds(5);

    private final SourceContext context;
    private final BoundedConsumer fetcher;
    private final Consumer<ByteBuffer, ByteBuffer> consumer;
    private final Brokers brokers;
    private final StartPositions starts;
    private final Handovers handovers;
    private final OffsetRecovery recovery;
    private final EndOffsets ends;
    private final RecordMapping mapping;
    private final Map<TopicPartition, PartitionStream> owned = new HashMap<>();

    /** The assigned partitions that are paused until their start offsets are known. */
    private final Set<TopicPartition> unpositioned = new HashSet<>();

    /** The owned partitions that are paused because their offsets are no longer in the broker's log. */
    private final Map<TopicPartition, OffsetOutOfRangeException> outOfRange = new HashMap<>();

    /**
     * Set after each metadata update, since the consumer silently goes on reading a topic that was deleted and created
     * again.
     */
    private final AtomicBoolean topicIdsStale = new AtomicBoolean();

    private Deadline nextSearch = Deadline.in(Duration.ZERO);
    private Deadline nextCommit = Deadline.in(COMMIT_INTERVAL);

    /** Joins the group. It throws a {@code RetriableException} if the brokers do not answer. */
    GroupMember(Subscription subscription, RecordMapping mapping, Brokers brokers, SourceContext context)
            throws IOException {
        this.context = context;
        this.brokers = brokers;
        this.mapping = mapping;
        Map<String, Brokers.Topic> topics = subscription.describe(brokers);
        subscription.warnOfMissing(topics.keySet(), brokers, context);
        int leaders = brokers.maxLeaders(Brokers.partitionsOf(topics).size());
        starts = new StartPositions(subscription, brokers, context);
        starts.applyResetAtFirstStart(topics);
        fetcher = new BoundedConsumer(
                subscription.memberConfig(context), leaders, context, () -> topicIdsStale.set(true));
        consumer = fetcher.client();
        handovers = new Handovers(new OffsetCommitter(consumer, subscription, context), context);
        recovery = new OffsetRecovery(handovers, brokers, starts, context);
        ends = new EndOffsets(brokers);
        subscription.subscribe(consumer, this);
    }

    void poll() throws IOException, InterruptedException {
        findPositions();
        consumer.resume(consumer.paused().stream()
                .filter(id -> owned.containsKey(id) && !outOfRange.containsKey(id))
                .toList());
        long began = System.nanoTime();
        ConsumerRecords<ByteBuffer, ByteBuffer> records =
                fetch(consumer.assignment().isEmpty() ? JOIN_POLL : POLL);
        context.counter(Metric.KAFKA_POLL_MILLIS).addMillisSince(began);
        context.counter(Metric.KAFKA_EMPTY_POLLS).inc(records.isEmpty() ? 1 : 0);
        if (verifyTopics()) {
            put(records);
        } else {
            fetched(records).forEach(partition -> consumer.seek(partition.id(), partition.position()));
        }
        reportUnread(ends.refresh(owned.keySet()));
        commitIfDue();
    }

    /** Stays in the group without reading. */
    void hold() {
        consumer.pause(consumer.assignment());
        // A partition that is assigned during this call is paused too, so it returns nothing.
        fetch(Duration.ZERO);
        ends.refresh(owned.keySet());
        commitIfDue();
    }

    private void findPositions() throws IOException, InterruptedException {
        try {
            if (!outOfRange.isEmpty() && verifyTopics()) {
                for (var failure : Map.copyOf(outOfRange).entrySet()) {
                    recovery.recover(requireNonNull(owned.get(failure.getKey())), failure.getValue())
                            .ifPresent(this::own);
                }
            }
            if (!unpositioned.isEmpty() && nextSearch.hasPassed()) {
                Deadline timeout = Deadline.in(Brokers.CALL_TIMEOUT.dividedBy(2));
                List<PartitionStream> found = starts.find(consumer, handovers, Set.copyOf(unpositioned));
                found.forEach(this::own);
                nextSearch = Deadline.in(timeout.hasPassed() && !owned.isEmpty() ? SEARCH_PAUSE : Duration.ZERO);
                if (!found.isEmpty()) {
                    LOG.info(
                            "Source {} reads {}",
                            context.name(),
                            found.stream()
                                    .map(each -> each.id() + " from " + each.next())
                                    .sorted()
                                    .collect(Collectors.joining(", ")));
                }
            }
        } catch (CommitFailedException e) {
            // The stored claim may not be this stream's any more, as after a commit that timed out and took effect.
            reclaim(List.copyOf(outOfRange.keySet()));
        } catch (RetriableException | RebalanceInProgressException e) {
            LOG.debug("Source {} will look for its positions after the next poll", context.name(), e);
        }
    }

    private void own(PartitionStream partition) {
        consumer.seek(partition.id(), partition.position());
        owned.put(partition.id(), partition);
        unpositioned.remove(partition.id());
        outOfRange.remove(partition.id());
        ends.forget(partition.id());
    }

    private ConsumerRecords<ByteBuffer, ByteBuffer> fetch(Duration wait) {
        try {
            return fetcher.poll(wait);
        } catch (OffsetOutOfRangeException e) {
            suspend(e);
            return ConsumerRecords.empty();
        }
    }

    private void suspend(OffsetOutOfRangeException failure) {
        List<TopicPartition> ids =
                failure.partitions().stream().filter(owned::containsKey).toList();
        pauseWithoutPosition(ids);
        ids.forEach(id -> outOfRange.put(id, failure));
        topicIdsStale.set(true);
    }

    /**
     * Gives up the streams of topics that were deleted and created again.
     *
     * @return false if the brokers did not answer, so that fetched records cannot be trusted
     */
    private boolean verifyTopics() {
        if (owned.isEmpty() || !topicIdsStale.getAndSet(false)) {
            return true;
        }
        Map<String, Brokers.Topic> topics;
        try {
            topics = brokers.describe(
                    owned.keySet().stream().map(TopicPartition::topic).collect(Collectors.toSet()));
        } catch (RetriableException e) {
            LOG.debug("Source {} will verify its topics after the next poll", context.name(), e);
            topicIdsStale.set(true);
            return false;
        }
        for (PartitionStream partition : List.copyOf(owned.values())) {
            Brokers.Topic now = topics.get(partition.id().topic());
            if (now == null) {
                topicIdsStale.set(true);
            } else if (!partition.topic().matches(now.identity())) {
                reclaim(List.of(partition.id()));
            }
        }
        return true;
    }

    /** Drops the streams of partitions, so that they are positioned and claimed like newly assigned ones. */
    private void reclaim(List<TopicPartition> partitions) {
        handovers.lose(disown(partitions));
        onPartitionsAssigned(partitions);
    }

    private void put(ConsumerRecords<ByteBuffer, ByteBuffer> records) throws IOException {
        for (PartitionStream partition : fetched(records)) {
            var own = records.records(partition.id());
            int admitted = partition.admit(own);
            mapping.put(partition, own.subList(0, admitted), context);
            OffsetAndMetadata next = records.nextOffsets().get(partition.id());
            if (admitted < own.size()) {
                suspend(new LogTruncationException(
                        Map.of(partition.id(), partition.next()), Map.of(partition.id(), partition.position())));
            } else if (next != null && next.offset() > partition.next()) {
                // Aborted records and the markers of transactions take offsets too.
                context.put(Batch.marker(partition.skipTo(next)));
            }
        }
    }

    /** The owned partitions whose positions a poll has moved. */
    private List<PartitionStream> fetched(ConsumerRecords<?, ?> records) {
        Set<TopicPartition> ids = new HashSet<>(records.partitions());
        ids.addAll(records.nextOffsets().keySet());
        return ids.stream().map(owned::get).filter(Objects::nonNull).toList();
    }

    private void reportUnread(boolean endsAreFresh) {
        unpositioned.forEach(id -> context.expect(id.toString()));
        boolean allRead = !owned.isEmpty() && unpositioned.isEmpty();
        for (PartitionStream partition : owned.values()) {
            if (ends.mayHaveUnread(partition) || outOfRange.containsKey(partition.id())) {
                context.expect(partition.stream());
                allRead = false;
            }
        }
        if (allRead && endsAreFresh && !topicIdsStale.get()) {
            context.caughtUp();
        }
    }

    private void commitIfDue() {
        if (nextCommit.hasPassed()) {
            nextCommit = Deadline.in(COMMIT_INTERVAL);
            context.setGauge(
                    Metric.LAG_EVENTS,
                    owned.values().stream().mapToLong(ends::lag).sum() + context.waitingEvents());
            try {
                handovers.commitProgress(owned.values());
            } catch (CommitFailedException e) {
                reclaim(List.copyOf(owned.keySet()));
            } catch (RetriableException e) {
                LOG.debug("Source {} will commit later", context.name(), e);
            }
        }
    }

    boolean hasHeartbeatWithin(Duration time) {
        return consumer.metrics().entrySet().stream()
                .anyMatch(metric -> metric.getKey().name().equals("last-heartbeat-seconds-ago")
                        && metric.getValue().metricValue() instanceof Double seconds
                        && seconds >= 0
                        && seconds < time.toSeconds());
    }

    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
        pauseWithoutPosition(partitions);
        unpositioned.addAll(partitions);
        nextSearch = Deadline.in(Duration.ZERO);
    }

    /** Pauses partitions at a position that is never fetched. Without a valid one the consumer would fail each poll. */
    private void pauseWithoutPosition(Collection<TopicPartition> partitions) {
        partitions.forEach(id -> consumer.seek(id, 0));
        consumer.pause(partitions);
    }

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
        handovers.release(disown(partitions), true);
    }

    @Override
    public void onPartitionsLost(Collection<TopicPartition> partitions) {
        LOG.warn(
                "Source {} has lost {}, since its group did not hear from it in time; it joins again",
                context.name(),
                partitions.stream().map(TopicPartition::toString).sorted().collect(Collectors.joining(", ")));
        handovers.lose(disown(partitions));
    }

    /** Forgets partitions, and returns the streams that they had. */
    private List<PartitionStream> disown(Collection<TopicPartition> partitions) {
        partitions.forEach(unpositioned::remove);
        partitions.forEach(outOfRange::remove);
        return partitions.stream().map(owned::remove).filter(Objects::nonNull).toList();
    }

    void close() {
        handovers.release(disown(List.copyOf(owned.keySet())), false);
        consumer.close(CloseOptions.timeout(Brokers.CALL_TIMEOUT)
                .withGroupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP));
    }
}
