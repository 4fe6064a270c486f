package dev.millrace.bulk.run;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.page.BadDataException;
import dev.millrace.api.page.BadRow;
import dev.millrace.api.page.Feed;
import dev.millrace.api.page.Page;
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
 * The way of one task's pages. The task's own thread reads the input and writes the output, in order; between the two, any
 * worker parses, filters and encodes. A window of pages bounds the memory.
 */
final class TaskFeed implements Feed {
    /** What all tasks of a run share. */
    record Crew(ExecutorService workers, IntSupplier window, Meter meter, BooleanSupplier cancelled) {}

    /** A page that has been read, and encoded if that needs no order. */
    private record Worked(int read, Page page, PageWriter.@Nullable Step step) {}

    private final Crew crew;
    private final FilterChain filters;
    private final PageWriter writer;
    private final RejectFiles.Staged rejects;
    private final Deque<Future<Worked>> window = new ArrayDeque<>();
    private Counts counts = Counts.NONE;

    TaskFeed(Crew crew, FilterChain filters, PageWriter writer, RejectFiles.Staged rejects) {
        this.crew = crew;
        this.filters = filters;
        this.writer = writer;
        this.rejects = rejects;
    }

    @Override
    public void add(Piece piece) throws IOException {
        if (crew.cancelled().getAsBoolean()) {
            throw new IOException("another task has failed");
        }
        window.addLast(crew.workers().submit(() -> {
            Page page = piece.read();
            int read = page.size() + page.rejected().size();
            return filters.isOrdered() ? new Worked(read, page, null) : encode(read, filters.apply(page));
        }));
        while (!window.isEmpty()
                && (window.size() > crew.window().getAsInt()
                        || window.getFirst().isDone())) {
            deliverNext();
        }
    }

    @Override
    public void advance(long bytes) {
        crew.meter().advance(bytes);
    }

    /** Writes all that is left, and says what the task came to. */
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

    private Worked encode(int read, Page page) throws IOException {
        return new Worked(read, page, page.size() == 0 ? () -> {} : writer.encode(page));
    }

    private void deliverNext() throws IOException {
        Worked next = result(window.removeFirst());
        deliver(next.step() != null ? next : encode(next.read(), filters.apply(next.page())));
    }

    private void deliver(Worked worked) throws IOException {
        List<BadRow> bad = worked.page().rejected();
        int unreadable = bad.size();
        reject(bad);
        requireNonNull(worked.step()).write();
        List<BadRow> refused = bad.subList(unreadable, bad.size());
        reject(refused);
        Counts more = new Counts(worked.read(), worked.page().size() - refused.size(), bad.size());
        counts = counts.plus(more);
        crew.meter().add(more);
    }

    private void reject(List<BadRow> bad) throws IOException {
        if (bad.isEmpty()) {
            return;
        }
        bad.sort(Comparator.comparingLong(BadRow::line));
        for (BadRow row : bad) {
            if (!row.tolerated()) {
                throw new BadDataException(
                        row + ". Mend it, or set stop_on_invalid_record: false to put such rows into a reject file");
            }
        }
        rejects.add(bad);
    }

    static <T> T result(Future<T> future) throws IOException {
        try {
            return future.get();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof IOException cause ? cause : new IOException(e.getCause());
        } catch (InterruptedException e) {
            throw new InterruptedIOException("the run was interrupted");
        }
    }
}
