package dev.millrace.kafka.consumer;

import dev.millrace.api.Deadline;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Tracks the end offsets of partitions without blocking, even while they are paused. An end offset includes the records
 * of open transactions, which are still to be read.
 */
final class EndOffsets {
    private static final Duration INTERVAL = Duration.ofSeconds(1);

    private record Request(Set<TopicPartition> partitions, ListOffsetsResult result, Deadline stale) {}

    private final Brokers brokers;
    private final Map<TopicPartition, Long> ends = new HashMap<>();
    private @Nullable Request request;
    private Deadline nextRequest = Deadline.in(Duration.ZERO);

    EndOffsets(Brokers brokers) {
        this.brokers = brokers;
    }

    /**
     * Applies a response that has arrived, and sends the next request when it is due. It never waits.
     *
     * @return whether this call took a fresh answer for all the partitions
     */
    boolean refresh(Set<TopicPartition> partitions) {
        boolean fresh = false;
        if (request != null && request.result().all().isDone()) {
            ends.keySet().retainAll(partitions);
            fresh = !request.stale().hasPassed() && request.partitions().containsAll(partitions);
            for (TopicPartition id : request.partitions()) {
                var answer = request.result().partitionResult(id);
                if (answer.isCompletedExceptionally()) {
                    fresh = false;
                } else {
                    ends.put(id, brokers.await(answer).offset());
                }
            }
            request = null;
        }
        if (request == null && !partitions.isEmpty() && nextRequest.hasPassed()) {
            nextRequest = Deadline.in(INTERVAL);
            request = new Request(
                    Set.copyOf(partitions),
                    brokers.list(partitions, OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED),
                    Deadline.in(INTERVAL));
        }
        return fresh;
    }

    /** Drops the end offset of a partition that is being repositioned, and makes the next request due at once. */
    void forget(TopicPartition id) {
        ends.remove(id);
        request = null;
        nextRequest = Deadline.in(Duration.ZERO);
    }

    /** How many offsets are known to be unread. */
    long lag(PartitionStream partition) {
        return Math.max(0, ends.getOrDefault(partition.id(), 0L) - partition.next());
    }

    boolean mayHaveUnread(PartitionStream partition) {
        return ends.getOrDefault(partition.id(), Long.MAX_VALUE) > partition.next();
    }
}
