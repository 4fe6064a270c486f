package dev.millrace.plugins.embulk;

import dev.millrace.api.page.Page;
import dev.millrace.api.page.PageConsumer;
import org.embulk.spi.PageImpl;
import org.embulk.spi.PageOutput;

/** Passes the pages of a plugin on. A plugin may add pages from several threads. */
final class PageSink implements PageOutput {
    private final String source;
    private final PageConsumer consumer;
    private final Callbacks callbacks;

    PageSink(String source, PageConsumer consumer, Callbacks callbacks) {
        this.source = source;
        this.consumer = consumer;
        this.callbacks = callbacks;
    }

    @Override
    public synchronized void add(org.embulk.spi.Page page) {
        Page rows = PageImpl.rowsOf(page);
        callbacks.run(() -> consumer.add(() -> rows));
    }

    @Override
    public void finish() {}

    @Override
    public void close() {}

    /** Names the source of the rows, which a page builder puts into its pages for messages. */
    @Override
    public String toString() {
        return source;
    }
}
