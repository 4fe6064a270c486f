package dev.millrace.kafka;

import org.apache.kafka.clients.producer.ProducerRecord;

/** What a writer has learned of a topic from the broker's answers. It needs no right to read the topic's settings. */
final class TopicState {
    /** The size of a record that any topic is expected to take. */
    private static final int SMALL = 512;

    private final String name;
    private final int partitions;
    private final boolean isConfigured;

    // The producer's thread writes these two.
    private volatile int largestAccepted = SMALL;
    private volatile boolean acceptsNullKeys;

    private boolean hasRefused;

    TopicState(String name, int partitions, boolean isConfigured) {
        this.name = name;
        this.partitions = partitions;
        this.isConfigured = isConfigured;
    }

    String name() {
        return name;
    }

    int partitions() {
        return partitions;
    }

    /** The configured topic is a destination, and is waited for. One that a header names is part of an event. */
    boolean isConfigured() {
        return isConfigured;
    }

    boolean mayBeTooLarge(int size) {
        return size > largestAccepted;
    }

    /** A topic may limit how far a record's time is from the broker's, and a compacted topic needs keys. */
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

    void refusedBatch() {
        hasRefused = true;
    }
}
