package dev.millrace.api;

import java.time.Clock;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.random.RandomGenerator;

/**
 * Time, waiting and threads. The runtime, the channels and the file sinks use no others, so a simulation can move the
 * clock and choose which thread runs next.
 */
public interface Scheduler {
    /** The clocks and threads of the operating system. */
    static Scheduler system() {
        return SystemScheduler.INSTANCE;
    }

    /** The wall clock, which may jump. */
    Clock clock();

    /** The monotonic clock, in nanoseconds from an arbitrary origin. */
    long nanoTime();

    /**
     * Waits on a monitor that the caller holds, and on no other, until a condition is true. Whoever makes it true must
     * call {@link Object#notifyAll} on that monitor.
     *
     * @return false if the time ran out first
     */
    boolean await(Object monitor, BooleanSupplier condition, Duration timeout) throws InterruptedException;

    /** Pauses the calling thread, which must hold no monitor. An interrupt ends the pause early, and stays set. */
    void sleep(Duration time);

    /** Runs some work on a new thread that does not keep the process alive. */
    void start(String name, Runnable work);

    /** The source of every random choice that changes behaviour, so that a simulation can repeat it from a seed. */
    default RandomGenerator random() {
        return SystemScheduler.RANDOM;
    }

    /** The moment at which that much time will have passed. */
    default Deadline deadline(Duration time) {
        return new Deadline(this, nanoTime() + time.toNanos());
    }
}
