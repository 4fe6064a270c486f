package dev.millrace.simulator.machine;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.Threads;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs real threads one at a time on a simulated clock. A thread runs until it waits. The seed then picks the next among
 * those that are ready, and if none is, the clock jumps to the earliest timeout.
 *
 * <p>Only the running thread touches the fields, and writing {@link #running} hands them to the next.
 */
final class Processor {
    private static final ExecutorService POOL =
            Executors.newCachedThreadPool(work -> Threads.daemon("simulated", work));
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

    /** Each look at the clock takes this long, so that a loop that polls the clock comes to an end. */
    private static final long TICK_NANOS = 1_000;

    private static final int MAX_TICKS_WITHOUT_WAITING = 1_000_000;

    /** The real time after which a thread that has not given way counts as blocked for good. */
    private static final Duration WATCHDOG = Duration.ofSeconds(60);

    /** A thread, and what it waits for. */
    private static final class Task {
        final SimulatedProcess process;
        final String name;
        final Runnable work;

        @Nullable
        Thread thread;

        @Nullable
        Object monitor;

        BooleanSupplier condition = () -> false;
        long timeout;

        Task(SimulatedProcess process, String name, Runnable work) {
            this.process = process;
            this.name = name;
            this.work = work;
        }

        boolean isConditionMet() {
            synchronized (Objects.requireNonNullElse(monitor, this)) {
                return condition.getAsBoolean();
            }
        }
    }

    private final Random random;
    private final List<Task> tasks = new ArrayList<>();
    private final CountDownLatch finished = new CountDownLatch(1);
    private final AtomicLong switches = new AtomicLong();
    private volatile @Nullable Task running;
    private @Nullable Throwable failure;
    private long now;
    private int ticks;

    Processor(Random random) {
        this.random = random;
    }

    /** Runs the threads until all have ended, and returns the first failure. */
    Optional<Throwable> run() throws InterruptedException {
        resume(pick());
        for (long seen = -1; !finished.await(WATCHDOG.toSeconds(), TimeUnit.SECONDS); seen = switches.get()) {
            if (switches.get() == seen) {
                return Optional.of(new AssertionError("deadlock: " + threadName() + " never gave way" + stacks()));
            }
        }
        return Optional.ofNullable(failure);
    }

    /** Adds a thread, which runs when it is picked. */
    void start(SimulatedProcess process, String name, Runnable work) {
        tasks.add(new Task(process, name, work));
    }

    /** Ends the run with a failure. All processes die. */
    void fail(Throwable cause) {
        failure = failure == null ? cause : failure;
        tasks.forEach(task -> task.process.kill());
    }

    long now() {
        return now;
    }

    long tick() {
        if (++ticks > MAX_TICKS_WITHOUT_WAITING) {
            throw new AssertionError(threadName() + " spins without ever waiting");
        }
        now += TICK_NANOS;
        return now;
    }

    SimulatedProcess process() {
        return requireNonNull(running).process;
    }

    String threadName() {
        Task task = running;
        return task == null ? "" : task.name;
    }

    boolean hasThreads(SimulatedProcess process) {
        return tasks.stream().anyMatch(task -> task.process == process);
    }

    /** Whether the running thread can be paused without blocking another that needs one of its monitors. */
    boolean holdsNoMonitor() {
        long[] self = {Thread.currentThread().getId()};
        return THREADS.getThreadInfo(self, true, false)[0].getLockedMonitors().length == 0;
    }

    /** Lets other threads run until the condition is met or the time is over. The monitor is free meanwhile. */
    void giveWay(@Nullable Object monitor, BooleanSupplier condition, long nanos) {
        Task self = requireNonNull(running);
        self.monitor = monitor;
        self.condition = condition;
        self.timeout = now + Math.min(nanos, Long.MAX_VALUE / 2);
        Task next = pick();
        if (next != self) {
            resume(next);
            awaitTurn(self, monitor);
        }
    }

    private void awaitTurn(Task self, @Nullable Object monitor) {
        try {
            while (running != self) {
                if (monitor == null) {
                    LockSupport.park();
                } else {
                    monitor.wait();
                }
            }
        } catch (InterruptedException e) {
            throw new AssertionError(self.name + " was interrupted", e);
        }
    }

    private Task pick() {
        ticks = 0;
        switches.incrementAndGet();
        for (Task task : tasks) {
            if (!task.process.isAlive()) {
                return task; // It only unwinds.
            }
        }
        List<Task> ready = new ArrayList<>();
        Task earliest = tasks.get(0);
        long earliestDue = Long.MAX_VALUE;
        for (Task task : tasks) {
            long due = Math.max(
                    task.process.frozenUntil(), task.timeout <= now || task.isConditionMet() ? now : task.timeout);
            if (due <= now) {
                ready.add(task);
            } else if (due < earliestDue) {
                earliest = task;
                earliestDue = due;
            }
        }
        if (ready.isEmpty()) {
            now = earliestDue;
            return earliest;
        }
        return ready.get(random.nextInt(ready.size()));
    }

    private void resume(Task task) {
        Thread thread = task.thread;
        Object monitor = task.monitor;
        if (thread == null) {
            running = task;
            POOL.execute(() -> runToEnd(task));
        } else if (monitor == null) {
            running = task;
            LockSupport.unpark(thread);
        } else {
            synchronized (monitor) {
                running = task;
                monitor.notifyAll();
            }
        }
    }

    private void runToEnd(Task task) {
        task.thread = Thread.currentThread();
        try {
            task.process.checkAlive();
            task.work.run();
        } catch (RuntimeException | Error e) {
            if (task.process.isAlive()) {
                fail(e);
            }
        }
        tasks.remove(task);
        if (tasks.isEmpty()) {
            finished.countDown();
        } else {
            resume(pick());
        }
    }

    /** Says where each thread stands. */
    String stacks() {
        StringBuilder text = new StringBuilder();
        for (Task task : tasks) {
            text.append("\n  ").append(task.name);
            Stream.ofNullable(task.thread)
                    .flatMap(thread -> Stream.of(thread.getStackTrace()))
                    .filter(frame -> frame.getModuleName() == null)
                    .forEach(frame -> text.append("\n      ").append(frame));
        }
        return text.toString();
    }
}
