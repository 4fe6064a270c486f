package dev.millrace.kafka.consumer;

import dev.millrace.api.Position;
import dev.millrace.api.Span;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * How far one stream of a partition is read and committed. A stream lasts while the partition's log only grows and only
 * this agent commits its offset.
 */
final class PartitionStream {
    private static final int NO_EPOCH = -1;

    private final TopicPartition id;
    private final String stream;
    private final CommitMetadata metadata;
    private final String group;
    private final long begin;
    private final NavigableMap<Long, Integer> leaderEpochs = new TreeMap<>();
    private long next;
    private long committed;

    /**
     * This exceeds {@link #next} while records are replayed after a crash, since some channel may have them already.
     */
    private long maxOffset;

    private PartitionStream(TopicPartition id, CommitMetadata metadata, String group, long begin) {
        this.id = id;
        this.metadata = metadata;
        this.group = group;
        this.begin = begin;
        stream = stream(id, metadata.streamId());
        next = begin;
        committed = begin;
        maxOffset = begin;
    }

    static PartitionStream newStream(
            TopicPartition id, TopicIdentity topic, String group, String agentId, OffsetAndMetadata start) {
        String streamId = CommitMetadata.STREAM_PREFIX + agentId + ":"
                + Long.toHexString(ThreadLocalRandom.current().nextLong());
        PartitionStream partition = new PartitionStream(id, new CommitMetadata(streamId, topic), group, start.offset());
        partition.setEpochFrom(start.offset(), start.leaderEpoch());
        return partition;
    }

    /** Continues a stream that the channels know. */
    static PartitionStream resume(
            TopicPartition id, TopicIdentity topic, String group, Position stored, long committed) {
        String streamId = stored.stream().substring(stream(id, "").length());
        PartitionStream partition = new PartitionStream(id, new CommitMetadata(streamId, topic), group, stored.begin());
        Optional<Checkpoint> note = Checkpoint.parse(stored.note());
        note.map(Checkpoint::leaderEpochs).ifPresent(partition.leaderEpochs::putAll);
        partition.maxOffset = note.map(Checkpoint::maxOffset).orElse(stored.offset());
        partition.next = stored.offset();
        partition.committed = committed;
        return partition;
    }

    /** Returns the name under which the channels know a stream. */
    static String stream(TopicPartition id, String streamId) {
        return id + "@" + streamId;
    }

    TopicPartition id() {
        return id;
    }

    TopicIdentity topic() {
        return metadata.topic();
    }

    String stream() {
        return stream;
    }

    /** The offset after the last record that was ever put, before a crash too. */
    long maxOffset() {
        return maxOffset;
    }

    /** The offset after the last record put. */
    long next() {
        return next;
    }

    long committed() {
        return committed;
    }

    /** Returns the position to seek to. Its leader epoch lets the broker detect that the log was truncated. */
    OffsetAndMetadata position() {
        return commitOf(next);
    }

    /**
     * Notes the leader epochs of records that are about to be put.
     *
     * @return how many of them continue this stream. The rest have replaced records that were put before a crash, so a
     *     channel would skip them as repeats.
     */
    int admit(List<? extends ConsumerRecord<?, ?>> records) {
        if (records.isEmpty()
                || (next == maxOffset
                        && records.get(records.size() - 1).leaderEpoch().equals(epochAt(next)))) {
            return records.size();
        }
        for (int i = 0; i < records.size(); i++) {
            ConsumerRecord<?, ?> record = records.get(i);
            long end = record.offset() + 1;
            if (end > maxOffset) {
                extendTo(end, record.leaderEpoch());
            } else if (epochAt(end).isPresent() && !epochAt(end).equals(record.leaderEpoch())) {
                return i;
            }
        }
        return records.size();
    }

    Span advanceTo(long offset) {
        maxOffset = Math.max(maxOffset, offset);
        String note = new Checkpoint(group, topic(), maxOffset, leaderEpochs).format();
        Span span = new Span(stream, begin, next, offset, note, Span.Kind.RETAINED);
        next = offset;
        return span;
    }

    /** Advances past offsets that hold no record to deliver. */
    Span skipTo(OffsetAndMetadata position) {
        if (position.offset() > maxOffset) {
            extendTo(position.offset(), position.leaderEpoch());
        }
        return advanceTo(position.offset());
    }

    private void extendTo(long offset, Optional<Integer> epoch) {
        if (!epoch.equals(epochAt(maxOffset))) {
            setEpochFrom(maxOffset + 1, epoch);
        }
        maxOffset = offset;
    }

    OffsetAndMetadata commitOf(long offset) {
        return new OffsetAndMetadata(offset, epochAt(offset), metadata.format());
    }

    void confirm(long offset) {
        committed = Math.max(committed, offset);
    }

    private Optional<Integer> epochAt(long offset) {
        return Optional.ofNullable(leaderEpochs.floorEntry(offset))
                .map(Map.Entry::getValue)
                .filter(epoch -> epoch != NO_EPOCH);
    }

    private void setEpochFrom(long offset, Optional<Integer> epoch) {
        leaderEpochs.put(offset, epoch.orElse(NO_EPOCH));
        Long oldestNeeded = leaderEpochs.floorKey(committed);
        if (oldestNeeded != null) {
            leaderEpochs.headMap(oldestNeeded).clear();
        }
    }
}
