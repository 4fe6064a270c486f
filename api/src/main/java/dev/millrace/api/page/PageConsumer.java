package dev.millrace.api.page;

import java.io.IOException;

/** Takes the rows of one task, in order, as pieces of work that any core can do. */
public interface PageConsumer {
    /** The work that makes one page. */
    interface PageTask {
        Page read() throws IOException;
    }

    /** Waits while too many pieces are unfinished. A failure means that the reader must stop. */
    void add(PageTask pageTask) throws IOException;

    /** Reports progress through the input. */
    default void advance(long bytes) {}
}
