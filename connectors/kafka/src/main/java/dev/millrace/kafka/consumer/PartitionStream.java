package dev.millrace.kafka.consumer;

import dev.millrace.api.Position;
import dev.millrace.api.Span;
import dev.millrace.api.takeover.Ownership;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * How far one stream of a partition is read and committed. A stream lasts while the partition's log only grows and only
 * this agent commits its offset.
 */
final class PartitionStream {
    /** The content of an offset commit. */
    record Commit(long offset, Claim claim) {}

    private final TopicPartition id;
    private final String stream;
    private final String group;
    private Claim claim;
    private @Nullable Commit confirmed;
    private final NavigableMap<Long, Integer> leaderEpochs = new TreeMap<>();
    private long next;
    private long committed;

    /**
     * This exceeds {@link #next} while records are replayed after a crash, since some channel may have them already.
     */
    private long maxOffset;

    private PartitionStream(TopicPartition id, String group, Claim claim) {
        this.id = id;
        this.group = group;
        this.claim = claim;
        stream = claim.stream().name(id);
        next = claim.begin();
        committed = next;
        maxOffset = next;
    }

    /** Begins a stream. The leader epoch is that of the record before its first, if that is known. */
    static PartitionStream begin(TopicPartition id, String group, Claim claim, Optional<Integer> leaderEpoch) {
        PartitionStream partition = new PartitionStream(id, group, claim);
        partition.setEpochFrom(claim.begin(), leaderEpoch);
        return partition;
    }

    /** Continues a stream that the channels know. */
    static PartitionStream resume(TopicPartition id, String group, Claim claim, Position stored, long committed) {
        PartitionStream partition = new PartitionStream(id, group, claim);
        Optional<Checkpoint> note = Checkpoint.parse(stored.note());
        note.map(Checkpoint::leaderEpochs).ifPresent(partition.leaderEpochs::putAll);
        partition.maxOffset = note.map(Checkpoint::maxOffset).orElse(stored.offset());
        partition.next = stored.offset();
        partition.committed = committed;
        return partition;
    }

    Claim claim() {
        return claim;
    }

    /** An equal claim is not replaced, since its encoding is cached for as long as the object lives. */
    void setClaim(Claim changed) {
        claim = changed.equals(claim) ? claim : changed;
    }

    Ownership ownership() {
        return claim.ownership(claim.stream().lineage(group, id));
    }

    TopicPartition id() {
        return id;
    }

    TopicIdentity topic() {
        return claim.topic();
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

    /** The offset of the next commit. It never falls, whatever became of the last commit. */
    long committed() {
        return committed;
    }

    /** Returns the position to seek to. Its leader epoch lets the broker detect that the log was truncated. */
    OffsetAndMetadata position() {
        return new OffsetAndMetadata(next, epochAt(next), "");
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
        Span span = new Span(stream, claim.begin(), next, offset, note, Span.Kind.RETAINED);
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

    /** Notes how far all channels, and how far each of them, have delivered the stream. */
    void delivered(long offset, Map<String, Long> byChannel) {
        committed = Math.max(committed, offset);
        setClaim(claim.withDelivered(byChannel, committed));
    }

    Commit commit() {
        return new Commit(committed, claim);
    }

    boolean needsCommit() {
        return !commit().equals(confirmed);
    }

    void confirm(Commit commit) {
        confirmed = commit;
    }

    Optional<Integer> epochAt(long offset) {
        return Checkpoint.epochAt(leaderEpochs, offset);
    }

    private void setEpochFrom(long offset, Optional<Integer> epoch) {
        leaderEpochs.put(offset, epoch.orElse(Checkpoint.NO_EPOCH));
        Long oldestNeeded = leaderEpochs.floorKey(committed);
        if (oldestNeeded != null) {
            leaderEpochs.headMap(oldestNeeded).clear();
        }
    }
}
