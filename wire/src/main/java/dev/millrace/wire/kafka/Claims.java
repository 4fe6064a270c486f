package dev.millrace.wire.kafka;

import dev.millrace.api.Batch;
import dev.millrace.api.Position;
import dev.millrace.api.Span;
import dev.millrace.api.source.SourceContext;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.kafka.common.TopicPartition;

/**
 * Decides where a newly assigned partition is read from. The channels' position wins only over this agent's own commit.
 * Any other offset, an operator's or another member's, begins a new epoch, which is committed before anything is read:
 * else a crash would repeat events, or under {@code auto.offset.reset=latest} skip them.
 */
final class Claims {
    static final Duration CALL = Duration.ofSeconds(2);

    private static final String BY_DURATION = "by_duration:";

    private final Consumer<?, ?> consumer;
    private final String reset;
    private final SourceContext context;

    Claims(Consumer<?, ?> consumer, String reset, SourceContext context) {
        this.consumer = consumer;
        this.reset = reset;
        this.context = context;
    }

    /** Call it only when all that was put is in the channels. */
    List<Partition> claim(Set<TopicPartition> assigned) throws IOException {
        Map<TopicPartition, OffsetAndMetadata> commits = consumer.committed(assigned, CALL);
        Map<String, Position> known =
                context.positions().stream().collect(Collectors.toMap(Position::stream, position -> position));
        List<Partition> claimed = new ArrayList<>();
        Map<TopicPartition, Long> foreign = new HashMap<>();
        Set<TopicPartition> unread = new HashSet<>();
        for (TopicPartition id : assigned) {
            OffsetAndMetadata commit = commits.get(id);
            if (commit == null) {
                unread.add(id);
            } else if (commit.metadata().startsWith(Partition.epochPrefix(context.agentId()))) {
                Position local = known.getOrDefault(
                        Partition.stream(id, commit.metadata()),
                        new Position("", commit.offset(), commit.offset(), ""));
                claimed.add(new Partition(
                        id,
                        commit.metadata(),
                        local.begin(),
                        Math.max(local.offset(), commit.offset()),
                        commit.offset()));
            } else {
                foreign.put(id, commit.offset());
            }
        }
        foreign.putAll(firstOffsets(unread));
        claimed.addAll(beginEpochs(foreign));
        return claimed;
    }

    /** Commits a new epoch for each partition, and lets the channels forget the earlier ones. */
    List<Partition> beginEpochs(Map<TopicPartition, Long> offsets) throws IOException {
        if (offsets.isEmpty()) {
            return List.of();
        }
        List<Partition> partitions = offsets.entrySet().stream()
                .map(entry -> Partition.newEpoch(entry.getKey(), context.agentId(), entry.getValue()))
                .toList();
        consumer.commitSync(
                partitions.stream().collect(Collectors.toMap(Partition::id, each -> each.commitOf(each.next()))), CALL);
        Set<String> names =
                offsets.keySet().stream().map(TopicPartition::toString).collect(Collectors.toSet());
        for (Position old : context.positions()) {
            if (names.contains(old.stream().replaceFirst("@.*", ""))) {
                context.put(Batch.marker(
                        new Span(old.stream(), old.begin(), old.offset(), old.offset(), "", Span.Kind.LAST)));
            }
        }
        return partitions;
    }

    private Map<TopicPartition, Long> firstOffsets(Set<TopicPartition> partitions) throws IOException {
        if (partitions.isEmpty()) {
            return Map.of();
        }
        if (reset.equals("none")) {
            throw new IOException(
                    "the group has no offset for " + partitions + ", and auto.offset.reset is none; set one");
        }
        if (reset.equals("earliest")) {
            return consumer.beginningOffsets(partitions, CALL);
        }
        Map<TopicPartition, Long> offsets = new HashMap<>(consumer.endOffsets(partitions, CALL));
        if (reset.startsWith(BY_DURATION)) {
            long since = Math.max(
                    0,
                    context.clock().millis()
                            - Duration.parse(reset.substring(BY_DURATION.length()))
                                    .toMillis());
            Map<TopicPartition, OffsetAndTimestamp> found = consumer.offsetsForTimes(
                    partitions.stream().collect(Collectors.toMap(id -> id, id -> since)), CALL);
            found.forEach((id, first) -> {
                if (first != null) {
                    offsets.put(id, first.offset());
                }
            });
        }
        return offsets;
    }
}
