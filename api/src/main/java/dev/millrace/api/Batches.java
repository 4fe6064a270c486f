package dev.millrace.api;

import java.util.ArrayList;
import java.util.List;

/** Collects the events of one request into batches of limited size, within a memory limit. */
public final class Batches {
    /** Events and headers are limited by count, because a tiny one takes far more heap than it does on the wire. */
    private static final int MAX_ENTRIES = 1_000_000;

    private static final int ENTRIES_PER_BATCH = 50_000;
    private static final int BYTES_PER_BATCH = 1 << 20;

    /** The events would take more memory than there is room for. */
    public static final class NoRoom extends IllegalArgumentException {
        public NoRoom() {
            super("the agent has too little memory for the request");
        }
    }

    private final long arrival;
    private final List<Batch> full = new ArrayList<>();
    private BatchBuilder current = new BatchBuilder();
    private long inFull;
    private long room;

    /** {@code room} limits the total {@linkplain Batch#weight() weight} of the batches. */
    public Batches(long arrival, long room) {
        this.arrival = arrival;
        this.room = room;
    }

    /**
     * Returns the builder to which the next event must be added.
     *
     * @throws IllegalArgumentException if there are too many already; a {@link NoRoom} if they weigh too much
     */
    public BatchBuilder current() {
        if (inFull + current.entries() >= MAX_ENTRIES) {
            throw new IllegalArgumentException("a request may have " + MAX_ENTRIES + " events and headers at most");
        }
        if (current.hasTooManyHeaders()
                || current.entries() >= ENTRIES_PER_BATCH
                || current.bytes() >= BYTES_PER_BATCH) {
            endBatch();
        }
        return current;
    }

    /**
     * Counts other memory, such as a copy of the request, against the limit. Throws {@link NoRoom} if that is exceeded.
     */
    public void reserve(long bytes) {
        room -= bytes;
        if (room < 0) {
            throw new NoRoom();
        }
    }

    /** Returns all batches, or throws {@link NoRoom} if the last one exceeds the limit. */
    public List<Batch> finish() {
        if (current.size() > 0) {
            endBatch();
        }
        return full;
    }

    private void endBatch() {
        Batch batch = current.build(arrival);
        reserve(batch.weight());
        inFull += current.entries();
        full.add(batch);
        current = new BatchBuilder();
    }
}
