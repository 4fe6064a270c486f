package dev.millrace.wire.kafka;

import dev.millrace.api.Span;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * One epoch of a partition, which is one stream. An epoch lasts while only this agent commits the partition's offset,
 * and its name travels in the metadata of those commits.
 */
final class Partition {
    private final TopicPartition id;
    private final String epoch;
    private final long begin;
    private long next;
    private long committed;

    Partition(TopicPartition id, String epoch, long begin, long next, long committed) {
        this.id = id;
        this.epoch = epoch;
        this.begin = begin;
        this.next = next;
        this.committed = committed;
    }

    static Partition newEpoch(TopicPartition id, String agentId, long offset) {
        return new Partition(
                id,
                epochPrefix(agentId)
                        + Long.toHexString(ThreadLocalRandom.current().nextLong()),
                offset,
                offset,
                offset);
    }

    static String epochPrefix(String agentId) {
        return "millrace:" + agentId + ":";
    }

    static String stream(TopicPartition id, String epoch) {
        return id + "@" + epoch;
    }

    TopicPartition id() {
        return id;
    }

    String stream() {
        return stream(id, epoch);
    }

    /** The offset after the last record put. */
    long next() {
        return next;
    }

    long committed() {
        return committed;
    }

    Span advanceTo(long offset) {
        Span span = new Span(stream(), begin, next, offset, "", Span.Kind.RETAINED);
        next = offset;
        return span;
    }

    OffsetAndMetadata commitOf(long offset) {
        return new OffsetAndMetadata(offset, epoch);
    }

    void confirm(long offset) {
        committed = Math.max(committed, offset);
    }
}
