package dev.millrace.records.parquet;

import dev.millrace.api.Threads;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.PageConsumer;
import dev.millrace.storage.Workers;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * Runs the steps that decode a file in order, on a thread of their own. The caller meanwhile passes earlier pages on, which
 * for most outputs means writing them.
 */
final class ReadAhead implements AutoCloseable {
    private static final int WINDOW = 2;

    private final ExecutorService thread =
            Executors.newSingleThreadExecutor(work -> Threads.daemon("parquet reader", work));
    private final Deque<Future<Page>> window = new ArrayDeque<>();
    private final PageConsumer consumer;

    ReadAhead(PageConsumer consumer) {
        this.consumer = consumer;
    }

    /** Adds the step that decodes the next page. */
    void add(Callable<Page> step) throws IOException {
        window.add(thread.submit(step));
        deliverAllBut(WINDOW);
    }

    /** Passes on all remaining pages. */
    void drain() throws IOException {
        deliverAllBut(0);
    }

    private void deliverAllBut(int keep) throws IOException {
        while (window.size() > keep) {
            Page page = Workers.await(window.removeFirst());
            consumer.add(() -> page);
        }
    }

    /** Drops the steps that have not begun. One that is running fails harmlessly once the file is closed. */
    @Override
    public void close() {
        window.forEach(step -> step.cancel(false));
        thread.shutdown();
    }
}
