package dev.millrace.kafka.producer;

import dev.millrace.api.Deadline;
import java.time.Duration;

/** Tells the occasional fence of a takeover from two producers that keep fencing each other. Thread-safe. */
public final class FenceCounter {
    private static final Duration PERIOD = Duration.ofMinutes(1);
    private static final int ROUTINE_FENCES = 2;

    private Deadline quietAt = Deadline.in(Duration.ZERO);
    private int fences;

    /** Counts a fence, and returns whether several others came shortly before it. */
    synchronized boolean isRepeated() {
        fences = quietAt.hasPassed() ? 1 : fences + 1;
        quietAt = Deadline.in(PERIOD);
        return fences > ROUTINE_FENCES;
    }
}
