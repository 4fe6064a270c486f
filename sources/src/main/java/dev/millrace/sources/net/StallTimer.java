package dev.millrace.sources.net;

import java.time.Clock;
import java.time.Duration;

/** Measures how long a sender has made no progress. */
final class StallTimer {
    static final Duration TIMEOUT = Duration.ofSeconds(30);

    /** An unfinished request must grow by this much to count as progress, so that a trickle cannot hold memory for ever. */
    private static final long MIN_PROGRESS = 1 << 10;

    private final Clock clock;
    private long resetAt;
    private long bytesAtReset;

    StallTimer(Clock clock) {
        this.clock = clock;
        reset(0);
    }

    void reset(long unfinishedBytes) {
        resetAt = clock.millis();
        bytesAtReset = unfinishedBytes;
    }

    /** Resets the timer if the unfinished request has been completed or has grown enough. */
    void resetIfProgressed(long unfinishedBytes) {
        if (unfinishedBytes < bytesAtReset || unfinishedBytes >= bytesAtReset + MIN_PROGRESS) {
            reset(unfinishedBytes);
        }
    }

    boolean hasExpired() {
        return clock.millis() - resetAt >= TIMEOUT.toMillis();
    }
}
