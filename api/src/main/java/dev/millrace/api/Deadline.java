package dev.millrace.api;

import java.time.Duration;
import java.util.function.BooleanSupplier;

/** A moment on the monotonic clock of a {@link Scheduler}. */
public final class Deadline {
    private final Scheduler scheduler;
    private final long nanos;

    Deadline(Scheduler scheduler, long nanos) {
        this.scheduler = scheduler;
        this.nanos = nanos;
    }

    /** A deadline in real time, for code that waits for a socket, a server or another process. */
    public static Deadline in(Duration time) {
        return Scheduler.system().deadline(time);
    }

    public boolean hasPassed() {
        return scheduler.nanoTime() - nanos >= 0;
    }

    /** The time until the deadline, or zero once it has passed. */
    public Duration left() {
        return Duration.ofNanos(Math.max(0, nanos - scheduler.nanoTime()));
    }

    /** Calls {@link Scheduler#await} with the time that is left. */
    public boolean await(Object monitor, BooleanSupplier condition) throws InterruptedException {
        return scheduler.await(monitor, condition, left());
    }
}
