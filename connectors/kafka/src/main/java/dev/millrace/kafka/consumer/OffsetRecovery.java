package dev.millrace.kafka.consumer;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.Batch;
import dev.millrace.api.Metric;
import dev.millrace.api.Numbers;
import dev.millrace.api.source.SourceContext;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds where to go on when a position is no longer in its partition's log, because of retention or a truncation. */
final class OffsetRecovery {
    private static final Logger LOG = LoggerFactory.getLogger(OffsetRecovery.class);
    private static final Duration SINK_WAIT = Duration.ofMillis(500);

    private final Handovers handovers;
    private final Brokers brokers;
    private final StartPositions starts;
    private final SourceContext context;

    /**
     * The positions that have been sought once more with their leader epoch, so that the broker reports where the log
     * was truncated.
     */
    private final Map<TopicPartition, OffsetAndMetadata> validated = new HashMap<>();

    OffsetRecovery(Handovers handovers, Brokers brokers, StartPositions starts, SourceContext context) {
        this.handovers = handovers;
        this.brokers = brokers;
        this.starts = starts;
        this.context = context;
    }

    /** Returns the stream to read on from, or nothing if the caller must try again later. */
    Optional<PartitionStream> recover(PartitionStream partition, OffsetOutOfRangeException failure)
            throws IOException, InterruptedException {
        TopicPartition id = partition.id();
        OffsetAndMetadata position = partition.position();
        OffsetAndMetadata oldest = requireNonNull(brokers.oldest(List.of(id)).get(id));
        if (position.offset() < oldest.offset()) {
            skipRemoved(partition, oldest);
            return Optional.of(partition);
        }
        OffsetAndMetadata divergence = null;
        if (failure instanceof LogTruncationException truncation) {
            divergence = truncation.divergentOffsets().get(id);
        } else if (position.leaderEpoch().isPresent() && !position.equals(validated.put(id, position))) {
            return Optional.of(partition);
        }
        // The new stream's commit passes all earlier records, so they must be delivered first.
        if (partition.committed() < partition.next()
                && !context.awaitDelivered(Map.of(partition.stream(), partition.next()), SINK_WAIT)) {
            return Optional.empty();
        }
        PartitionStream rewound = starts.rewind(handovers, partition, divergence == null ? oldest : divergence);
        LOG.warn(
                "Source {} had read {} up to offset {}, but the broker has lost the end of that log. Reading goes on at {}, {}",
                context.name(),
                id,
                partition.maxOffset(),
                rewound.next(),
                divergence == null
                        ? "the oldest record, since the broker cannot say where the loss begins; events may repeat"
                        : "where the loss begins");
        return Optional.of(rewound);
    }

    private void skipRemoved(PartitionStream partition, OffsetAndMetadata oldest) throws IOException {
        handovers.claimGap(partition, oldest.offset());
        reportGap(context, partition.id(), partition.next(), oldest.offset(), false);
        context.put(Batch.marker(partition.skipTo(oldest)));
    }

    /** Logs and counts the offsets {@code [from, to)}, which retention removed before this agent could read them. */
    static void reportGap(SourceContext context, TopicPartition id, long from, long to, boolean isLeftToPredecessor) {
        LOG.warn(
                "Source {} cannot read {} of {}: Kafka has removed offsets {} to {}. {}",
                context.name(),
                Numbers.count(to - from, "record"),
                id,
                from,
                to - 1,
                isLeftToPredecessor
                        ? "The partition's last owner still delivers those that it had read, if it has its channels; the others are lost"
                        : "They are lost, unless an earlier owner of the partition delivered them");
        context.counter(Metric.LOST_EVENTS).inc(to - from);
    }
}
