package dev.millrace.bulk.run;

import static java.util.Objects.requireNonNull;

import java.util.OptionalDouble;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;

/** Measures the progress of a run. It is thread-safe. */
public final class Meter {
    private final AtomicReference<Counts> counts = new AtomicReference<>(Counts.NONE);
    private final AtomicLong bytes = new AtomicLong();
    private volatile long allBytes;

    public Counts counts() {
        return requireNonNull(counts.get());
    }

    /** Returns the share of the input that has been read, from 0 to 1, if the input's size is known. */
    public OptionalDouble share() {
        return allBytes == 0 ? OptionalDouble.empty() : OptionalDouble.of(Math.min(1, (double) bytes.get() / allBytes));
    }

    void expect(long total) {
        allBytes = total;
    }

    void advance(long more) {
        bytes.addAndGet(more);
    }

    void add(Counts more) {
        counts.accumulateAndGet(more, Counts::plus);
    }
}
