package dev.millrace.api;

import java.util.ArrayList;
import java.util.List;

/** Collects events whose header names may differ at will, in as many batches as keep that cheap. */
public final class Batches {
    /** A tiny header takes far more heap than it does on the wire. */
    private static final int MAX_ENTRIES = 1_000_000;

    private final long arrival;
    private final List<Batch> full = new ArrayList<>();
    private BatchBuilder current = new BatchBuilder();
    private long inFull;

    public Batches(long arrival) {
        this.arrival = arrival;
    }

    /**
     * The builder for the next event.
     *
     * @throws IllegalArgumentException if there are too many already
     */
    public BatchBuilder current() {
        if (inFull + current.entries() >= MAX_ENTRIES) {
            throw new IllegalArgumentException("a request may have " + MAX_ENTRIES + " events and headers at most");
        }
        if (current.isCrowded()) {
            inFull += current.entries();
            full.add(current.build(arrival));
            current = new BatchBuilder();
        }
        return current;
    }

    public List<Batch> finish() {
        if (current.size() > 0) {
            full.add(current.build(arrival));
        }
        return full;
    }
}
