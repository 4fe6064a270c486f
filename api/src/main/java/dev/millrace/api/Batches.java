package dev.millrace.api;

import java.util.ArrayList;
import java.util.List;

/** Collects the events of one request, in as many batches as keep each of them small. */
public final class Batches {
    /** A tiny header takes far more heap than it does on the wire. */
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

    /** The room is the most that the batches may {@linkplain Batch#weight() weigh} together. */
    public Batches(long arrival, long room) {
        this.arrival = arrival;
        this.room = room;
    }

    /**
     * The builder for the next event.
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

    /** Sets room aside for a copy of the request, or throws {@link NoRoom}. */
    public void reserve(long bytes) {
        room -= bytes;
        if (room < 0) {
            throw new NoRoom();
        }
    }

    /** Gives the batches, or throws {@link NoRoom}. */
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
