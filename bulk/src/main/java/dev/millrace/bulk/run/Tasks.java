package dev.millrace.bulk.run;

import dev.millrace.api.Threads;
import dev.millrace.api.load.Data;
import dev.millrace.api.load.Input;
import dev.millrace.api.load.Output;
import dev.millrace.records.FilterChain;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;

/** Runs the tasks of a plan, several at once. The first failure stops the others, and so do too many rejected rows. */
final class Tasks {
    /** Is told of each task that succeeds, by one thread at a time. */
    interface Listener {
        void succeeded(int task, TaskResult result) throws IOException;
    }

    private final Input.Plan plan;
    private final FilterChain filters;
    private final Output.Load load;
    private final RejectFiles rejects;
    private final Meter meter;
    private final long maxRejected;
    private final Map<Integer, String> stagedRejects = new ConcurrentHashMap<>();
    private final AtomicReference<Throwable> failure = new AtomicReference<>();
    private final AtomicInteger running = new AtomicInteger();

    Tasks(Input.Plan plan, FilterChain filters, Output.Load load, RejectFiles rejects, Meter meter, long maxRejected) {
        this.plan = plan;
        this.filters = filters;
        this.load = load;
        this.rejects = rejects;
        this.meter = meter;
        this.maxRejected = maxRejected;
    }

    /** The staged file of rejected rows for each task that was begun, whether or not it succeeded. */
    Map<Integer, String> stagedRejects() {
        return stagedRejects;
    }

    private boolean isCancelled() {
        return failure.get() != null || meter.counts().rejected() > maxRejected;
    }

    void run(List<Integer> indexes, int threads, Listener listener) throws IOException {
        List<Data> tasks = plan.tasks();
        ExecutorService workers = pool(threads, "worker");
        ExecutorService readers = pool(load.isSerial() ? 1 : threads, "task");
        TaskFeed.Crew crew = new TaskFeed.Crew(
                workers, () -> 1 + 2 * threads / Math.max(1, running.get()), meter, this::isCancelled);
        try {
            for (Future<?> task : indexes.stream()
                    .map(index -> readers.submit(() -> attempt(index, tasks.get(index), crew, listener)))
                    .toList()) {
                TaskFeed.result(task);
            }
        } finally {
            readers.shutdown();
            workers.shutdownNow();
        }
        Throwable first = failure.get();
        if (first != null) {
            throw first instanceof IOException cause ? cause : new IOException(first);
        }
    }

    private void attempt(int index, Data task, TaskFeed.Crew crew, Listener listener) {
        if (isCancelled()) {
            return;
        }
        running.incrementAndGet();
        RejectFiles.Staged staged = rejects.new Staged();
        try (staged;
                Output.Writer writer = load.open(index)) {
            TaskFeed feed = new TaskFeed(crew, filters.forTask(), writer, staged);
            Data report = plan.read(index, feed);
            Counts counts = feed.finish();
            TaskResult result = new TaskResult(task, report, writer.report(), counts, staged.finish());
            synchronized (this) {
                listener.succeeded(index, result);
            }
        } catch (IOException | RuntimeException | OutOfMemoryError e) {
            failure.compareAndSet(null, e);
        } finally {
            stagedRejects.put(index, staged.path());
            running.decrementAndGet();
        }
    }

    private static ExecutorService pool(int threads, String name) {
        return Executors.newFixedThreadPool(threads, work -> Threads.daemon(name, work));
    }
}
