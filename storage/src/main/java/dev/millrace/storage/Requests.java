package dev.millrace.storage;

import dev.millrace.api.Threads;
import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Runs blocking requests to a store side by side. They begin in the order of their submission. */
public final class Requests implements Closeable {
    private static final int THREADS = 8;

    /** A request that was under way at the close gets this long to end, so that recovery sees what it did. */
    private static final long CLOSE_SECONDS = 2;

    private final ThreadPoolExecutor threads = new ThreadPoolExecutor(
            THREADS,
            THREADS,
            10,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            work -> Threads.daemon("requests", work));
    private final Semaphore room = new Semaphore(2 * THREADS);

    /** A request about one item. */
    public interface Call<T, R> {
        R apply(T item) throws IOException;
    }

    /** A request without a result. */
    public interface Action<T> {
        void apply(T item) throws IOException;
    }

    public Requests() {
        threads.allowCoreThreadTimeOut(true);
    }

    /** Starts a request, after waiting while too many are unfinished. {@link Workers#await} gives its result. */
    public <R> Future<R> submit(Callable<R> request) throws IOException {
        try {
            room.acquire();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while waiting for a store");
        }
        FutureTask<R> task = new FutureTask<>(request) {
            @Override
            protected void done() {
                room.release();
            }
        };
        threads.execute(task);
        return task;
    }

    /** Makes a request for each item, and returns the results in order. After a failure it begins no more. */
    public <T, R> List<R> map(Collection<T> items, Call<T, R> call) throws IOException {
        List<R> results = new ArrayList<>();
        Deque<Future<R>> running = new ArrayDeque<>();
        for (T item : items) {
            while (!running.isEmpty() && running.getFirst().isDone()) {
                results.add(Workers.await(running.removeFirst()));
            }
            running.add(submit(() -> call.apply(item)));
        }
        for (Future<R> request : running) {
            results.add(Workers.await(request));
        }
        return results;
    }

    /** Works like {@link #map}. */
    public <T> void forEach(Collection<T> items, Action<T> action) throws IOException {
        map(items, item -> {
            action.apply(item);
            return true;
        });
    }

    @Override
    public void close() {
        threads.shutdownNow().forEach(task -> ((Future<?>) task).cancel(false));
        try {
            threads.awaitTermination(CLOSE_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
