package dev.millrace.api;

import java.util.ArrayList;
import java.util.List;

/** Collects events whose header names may differ at will, in as many batches as keep that cheap. */
public final class Batches {
    private final long arrival;
    private final List<Batch> full = new ArrayList<>();
    private BatchBuilder current = new BatchBuilder();

    public Batches(long arrival) {
        this.arrival = arrival;
    }

    /** The builder for the next event. */
    public BatchBuilder current() {
        if (current.isCrowded()) {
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
