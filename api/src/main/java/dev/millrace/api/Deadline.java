package dev.millrace.api;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** A moment on the monotonic clock. */
public final class Deadline {
    private final long nanos;

    private Deadline(long nanos) {
        this.nanos = nanos;
    }

    public static Deadline in(Duration time) {
        return new Deadline(System.nanoTime() + time.toNanos());
    }

    public boolean hasPassed() {
        return System.nanoTime() - nanos >= 0;
    }

    /** Never negative. */
    public Duration left() {
        return Duration.ofNanos(Math.max(0, nanos - System.nanoTime()));
    }

    /** Waits on a monitor that the caller holds until a condition is true, and says whether it became so in time. */
    public boolean await(Object monitor, BooleanSupplier condition) throws InterruptedException {
        while (!condition.getAsBoolean()) {
            if (hasPassed()) {
                return false;
            }
            TimeUnit.NANOSECONDS.timedWait(monitor, left().toNanos());
        }
        return true;
    }
}
