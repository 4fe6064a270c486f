package dev.millrace.bulk.run;

import dev.millrace.api.Threads;
import dev.millrace.api.load.Data;
import dev.millrace.api.load.Input;
import dev.millrace.api.load.Output;
import dev.millrace.bulk.RejectLimit;
import dev.millrace.records.FilterChain;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Runs tasks in this process, several at once. A task reads and filters its rows and stages them in the output. The runner
 * knows nothing of the journal, the diff or the commit. The first failure stops the other tasks, as do too many rejected rows.
 */
final class TaskRunner {
    /** Is told of each task that succeeds, by one thread at a time. */
    interface Listener {
        void succeeded(int task, TaskResult result) throws IOException;
    }

    private final RejectFiles rejectFiles;
    private final Input.TaskReader reader;
    private final FilterChain filters;
    private final Output.Load load;
    private final Meter meter;
    private final long maxRejected;
    private final Map<Integer, String> stagedRejects = new ConcurrentHashMap<>();
    private final AtomicReference<Throwable> failure = new AtomicReference<>();
    private final AtomicInteger running = new AtomicInteger();

    /** Uses an input, filters and an output that the caller has opened and will close. */
    TaskRunner(
            Input.TaskReader reader,
            FilterChain filters,
            Output.Load load,
            RejectFiles rejectFiles,
            RejectLimit limit,
            Meter meter) {
        this.rejectFiles = rejectFiles;
        this.reader = reader;
        this.filters = filters;
        this.load = load;
        this.meter = meter;
        maxRejected = limit.count();
    }

    static Input.Purpose purpose(boolean incremental) {
        return incremental ? Input.Purpose.INCREMENTAL_RUN : Input.Purpose.FULL_RUN;
    }

    /** Returns the staged file of rejected rows for each task that was begun, whether or not it succeeded. */
    Map<Integer, String> stagedRejects() {
        return stagedRejects;
    }

    private boolean isCancelled() {
        return failure.get() != null || meter.counts().rejected() > maxRejected;
    }

    /** An interrupt cancels the tasks. Even then this returns only once they have ended, so that they stage nothing more. */
    void run(List<TaskSpec> tasks, int threads, Listener listener) throws IOException {
        ExecutorService pageThreads = pool(threads, "worker");
        ExecutorService taskThreads = pool(load.isSerial() ? 1 : threads, "task");
        PagePipeline.WorkerPool workers = new PagePipeline.WorkerPool(
                pageThreads, () -> 1 + 2 * threads / Math.max(1, running.get()), this::isCancelled);
        tasks.forEach(spec -> taskThreads.execute(() -> runTask(spec, workers, listener)));
        taskThreads.shutdown();
        while (!taskThreads.isTerminated()) {
            try {
                taskThreads.awaitTermination(1, TimeUnit.DAYS);
            } catch (InterruptedException e) {
                failure.compareAndSet(null, new InterruptedIOException("the run was interrupted"));
                taskThreads.shutdownNow();
            }
        }
        pageThreads.shutdownNow();
        Throwable first = failure.get();
        if (first != null) {
            throw first instanceof IOException cause ? filters.screen(cause) : new IOException(first);
        }
    }

    private void runTask(TaskSpec spec, PagePipeline.WorkerPool workers, Listener listener) {
        if (isCancelled()) {
            return;
        }
        running.incrementAndGet();
        RejectFiles.Writer rejects = rejectFiles.new Writer();
        try (rejects;
                Output.Writer writer = load.open(spec.index())) {
            PagePipeline pipeline = new PagePipeline(workers, filters.forTask(), writer, rejects, meter);
            Data report = CombinedPlan.read(reader, spec.task(), pipeline);
            Counts counts = pipeline.finish();
            TaskResult result = new TaskResult(spec.task(), report, writer.report(), counts, rejects.finish());
            synchronized (this) {
                listener.succeeded(spec.index(), result);
            }
        } catch (IOException | RuntimeException | Error e) {
            failure.compareAndSet(null, e);
        } finally {
            stagedRejects.put(spec.index(), rejects.path());
            running.decrementAndGet();
        }
    }

    private static ExecutorService pool(int threads, String name) {
        return Executors.newFixedThreadPool(threads, work -> Threads.daemon(name, work));
    }
}
