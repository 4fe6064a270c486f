package dev.millrace.storage;

import dev.millrace.api.Threads;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The threads on which a process parses, encodes and compresses, one for each core. A step may run on any of them,
 * so it must change nothing outside its own results, and may wait for other work only through this class.
 */
public final class Workers {
    public static final int CORES = Runtime.getRuntime().availableProcessors();

    private static final ExecutorService THREADS =
            Executors.newFixedThreadPool(CORES, work -> Threads.daemon("worker", work));

    private Workers() {}

    /** One of a number of steps that are independent of each other. */
    public interface Step {
        void run(int index) throws IOException;
    }

    /** Starts some work. {@link #await} gives its result. */
    public static <T> Future<T> submit(Callable<T> work) {
        FutureTask<T> task = new FutureTask<>(work);
        THREADS.execute(task);
        return task;
    }

    /** Works like {@link #await}, but does the work itself if no worker has begun it. So a step may call this. */
    public static <T> T finish(Future<T> submitted) throws IOException {
        if (submitted instanceof FutureTask<T> task) {
            task.run();
        }
        return await(submitted);
    }

    /** Waits for some work, and throws what it threw. */
    public static <T> T await(Future<T> work) throws IOException {
        try {
            return work.get();
        } catch (ExecutionException e) {
            throw rethrow(e.getCause());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("the work was interrupted");
        }
    }

    /**
     * Runs the steps from 0 to {@code count - 1}, and returns when all have ended. The caller runs those that no idle worker
     * takes, so a step may itself call this. If steps fail, it throws the failure of the one with the lowest index.
     */
    public static void forEach(int count, Step step) throws IOException {
        AtomicInteger next = new AtomicInteger();
        Semaphore ended = new Semaphore(0);
        @Nullable Throwable[] failures = new Throwable[count];
        Runnable share = () -> {
            for (int index; (index = next.getAndIncrement()) < count; ended.release()) {
                try {
                    step.run(index);
                } catch (IOException | RuntimeException | Error e) {
                    failures[index] = e;
                }
            }
        };
        for (int helper = 1; helper < Math.min(count, CORES); helper++) {
            THREADS.execute(share);
        }
        share.run();
        ended.acquireUninterruptibly(count);
        for (Throwable failure : failures) {
            if (failure != null) {
                throw rethrow(failure);
            }
        }
    }

    private static IOException rethrow(@Nullable Throwable failure) {
        if (failure instanceof RuntimeException unchecked) {
            throw unchecked;
        }
        if (failure instanceof Error error) {
            throw error;
        }
        return failure instanceof IOException checked ? checked : new IOException(failure);
    }
}
