package dev.millrace.channels;

import dev.millrace.api.Scheduler;
import java.time.Duration;

/**
 * A lock that may be held during file I/O. Unlike a monitor, it makes other threads wait through the {@link Scheduler}.
 * It is not reentrant, and must be acquired before any monitor.
 */
public final class Mutex implements AutoCloseable {
    private static final Duration LONG_WAIT = Duration.ofDays(1);

    private final Scheduler scheduler;
    private boolean locked;

    public Mutex(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    /** Waits for the lock, which {@link #close} releases. An interrupt does not end the wait, and stays set. */
    public synchronized Mutex acquire() {
        boolean interrupted = false;
        while (locked) {
            try {
                scheduler.await(this, () -> !locked, LONG_WAIT);
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        locked = true;
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return this;
    }

    @Override
    public synchronized void close() {
        locked = false;
        notifyAll();
    }
}
