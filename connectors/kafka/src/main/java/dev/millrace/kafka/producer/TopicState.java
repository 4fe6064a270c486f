package dev.millrace.kafka.producer;

import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/**
 * The limits of a topic, as inferred from the broker's responses. Inferring them needs no permission to read the
 * topic's configuration.
 */
final class TopicState {
    /** The size of a record that any topic is expected to take. */
    private static final int SMALL = 512;

    private final String name;
    private final int partitions;

    // The producer's I/O thread writes these two fields.
    private volatile int largestAccepted = SMALL;
    private volatile boolean acceptsNullKeys;

    private boolean hasRefused;
    private @Nullable Exception refusal;

    TopicState(String name, int partitions) {
        this.name = name;
        this.partitions = partitions;
    }

    String name() {
        return name;
    }

    int partitions() {
        return partitions;
    }

    boolean mayBeTooLarge(int size) {
        return size > largestAccepted;
    }

    /**
     * Whether the broker might refuse a record: a topic may limit how far a timestamp is from the broker's clock, and a
     * compacted topic requires keys.
     */
    boolean mayRefuse(ProducerRecord<?, ?> record) {
        return hasRefused || record.timestamp() != null || (record.key() == null && !acceptsNullKeys);
    }

    void accepted(int size, boolean hasKey) {
        if (size > largestAccepted) {
            largestAccepted = size;
        }
        if (!hasKey && !acceptsNullKeys) {
            acceptsNullKeys = true;
        }
    }

    /** Why the topic takes no records at all, or null if it does. */
    @Nullable
    Exception refusal() {
        return refusal;
    }

    void refusedWith(Exception cause) {
        refusal = cause;
    }

    void refusedBatch() {
        hasRefused = true;
    }
}
