package dev.millrace.bulk.run;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.page.BadDataException;
import dev.millrace.api.page.BadRow;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.PageConsumer;
import dev.millrace.api.page.PageWriter;
import dev.millrace.records.FilterChain;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Carries the pages of one task from the input to the output. The task's own thread reads the input and writes the output,
 * in order. In between, any worker thread parses, filters and encodes. A window of unfinished pages bounds the memory.
 */
final class PagePipeline implements PageConsumer {
    /**
     * The threads that all tasks of a process share.
     *
     * @param window how many unfinished pages each task may have now
     */
    record WorkerPool(ExecutorService threads, IntSupplier window, BooleanSupplier cancelled) {}

    /** A parsed page. It has no write step yet if its filters need their pages in order, and so have not seen it. */
    private record Processed(int read, Page page, PageWriter.@Nullable Step step) {}

    private final WorkerPool workers;
    private final Meter meter;
    private final FilterChain filters;
    private final PageWriter writer;
    private final RejectFiles.Writer rejects;
    private final Deque<Future<Processed>> window = new ArrayDeque<>();
    private Counts counts = Counts.NONE;

    PagePipeline(WorkerPool workers, FilterChain filters, PageWriter writer, RejectFiles.Writer rejects, Meter meter) {
        this.workers = workers;
        this.meter = meter;
        this.filters = filters;
        this.writer = writer;
        this.rejects = rejects;
    }

    @Override
    public void add(PageTask pageTask) throws IOException {
        if (workers.cancelled().getAsBoolean()) {
            throw new IOException("another task has failed");
        }
        window.addLast(workers.threads().submit(() -> {
            Page page = pageTask.read();
            int read = page.size() + page.rejected().size();
            return filters.isOrdered() ? new Processed(read, page, null) : encode(read, filters.apply(page));
        }));
        while (!window.isEmpty()
                && (window.size() > workers.window().getAsInt()
                        || window.getFirst().isDone())) {
            deliverNext();
        }
    }

    @Override
    public void advance(long bytes) {
        meter.advance(bytes);
    }

    /** Writes the remaining pages, finishes the writer, and returns the task's counts. */
    Counts finish() throws IOException {
        while (!window.isEmpty()) {
            deliverNext();
        }
        for (Page held : filters.finishAll()) {
            deliver(encode(0, held));
        }
        writer.finish();
        return counts;
    }

    private Processed encode(int read, Page page) throws IOException {
        return new Processed(read, page, page.size() == 0 ? () -> {} : writer.encode(page));
    }

    private void deliverNext() throws IOException {
        Processed next = await(window.removeFirst());
        deliver(next.step() != null ? next : encode(next.read(), filters.apply(next.page())));
    }

    private void deliver(Processed processed) throws IOException {
        List<BadRow> bad = processed.page().rejected();
        int unreadable = bad.size();
        reject(bad);
        requireNonNull(processed.step()).write();
        List<BadRow> refused = bad.subList(unreadable, bad.size());
        reject(refused);
        Counts more = new Counts(processed.read(), processed.page().size() - refused.size(), bad.size());
        counts = counts.plus(more);
        meter.add(more);
    }

    private void reject(List<BadRow> bad) throws IOException {
        if (bad.isEmpty()) {
            return;
        }
        bad.sort(Comparator.comparingLong(BadRow::line));
        for (BadRow row : bad) {
            if (!row.skippable()) {
                throw new BadDataException(
                        row + ". Mend it, or set stop_on_invalid_record: false to put such rows into a reject file");
            }
        }
        rejects.add(bad);
    }

    static <T> T await(Future<T> future) throws IOException {
        try {
            return future.get();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof IOException cause ? cause : new IOException(e.getCause());
        } catch (InterruptedException e) {
            throw new InterruptedIOException("the run was interrupted");
        }
    }
}
