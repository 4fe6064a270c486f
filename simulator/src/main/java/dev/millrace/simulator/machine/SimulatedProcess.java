package dev.millrace.simulator.machine;

import dev.millrace.api.Scheduler;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.random.RandomGenerator;

/** A group of threads that die together. To the code that it runs, it is the {@link Scheduler}. */
public final class SimulatedProcess implements Scheduler {
    private static final Instant EPOCH = Instant.parse("2026-01-01T00:00:00Z");
    private static final AtomicLong IDS = new AtomicLong();

    private final Processor processor;
    private final Random random;
    private final String threadPrefix;
    private final long id = IDS.incrementAndGet();
    private final Clock clock;
    private final Set<OpenFile> openFiles = new LinkedHashSet<>();
    private boolean alive = true;
    private long frozenUntil;

    SimulatedProcess(Processor processor, Random random, String threadPrefix) {
        this.threadPrefix = threadPrefix;
        this.processor = processor;
        this.random = random;
        InstantSource time = () -> EPOCH.plusNanos(processor.now());
        clock = time.withZone(ZoneOffset.UTC);
    }

    @Override
    public Clock clock() {
        return clock;
    }

    @Override
    public long nanoTime() {
        checkAlive();
        return processor.tick();
    }

    @Override
    public RandomGenerator random() {
        return random;
    }

    @Override
    public boolean await(Object monitor, BooleanSupplier condition, Duration timeout) {
        long end = nanoTime() + timeout.toNanos();
        while (!condition.getAsBoolean()) {
            long left = end - processor.now();
            if (left <= 0) {
                return false;
            }
            processor.giveWay(monitor, condition, left);
            checkAlive();
        }
        return true;
    }

    /** Waits for a condition that no monitor guards, and says whether it was met in time. */
    public boolean waitUntil(BooleanSupplier condition, Duration timeout) {
        checkAlive();
        processor.giveWay(null, condition, timeout.toNanos());
        checkAlive();
        return condition.getAsBoolean();
    }

    @Override
    public void sleep(Duration time) {
        waitUntil(() -> false, time);
    }

    /** Sleeps unless the calling thread holds a monitor, on which the next thread might block for real. */
    public void sleepIfSafe(Duration time) {
        if (processor.holdsNoMonitor()) {
            sleep(time);
        }
    }

    @Override
    public void start(String name, Runnable work) {
        checkAlive();
        processor.start(this, threadPrefix + name, work);
    }

    /** Stops each thread where it stands, and closes the open files. The threads unwind without any effect. */
    public void kill() {
        alive = false;
        List.copyOf(openFiles).forEach(OpenFile::implCloseChannel);
    }

    /** Runs none of the threads for some time, once the running one has given way. The clocks go on. */
    public void freeze(Duration time) {
        frozenUntil = processor.now() + time.toNanos();
    }

    long frozenUntil() {
        return frozenUntil;
    }

    public boolean isAlive() {
        return alive;
    }

    /** Whether the process is dead, and all its threads have unwound. */
    public boolean isGone() {
        return !alive && !processor.hasThreads(this);
    }

    /** Comes before anything that the world outside could see, so that a dead process does nothing more. */
    public void checkAlive() {
        if (!alive) {
            throw new Killed();
        }
    }

    long id() {
        return id;
    }

    Set<OpenFile> openFiles() {
        return openFiles;
    }
}
