package dev.millrace.api.page;

import java.io.IOException;

/** Receives the rows of one input task in order, as page tasks that may run in parallel. */
public interface PageConsumer {
    /** Produces one page, for example by parsing a chunk of a file. It may run on any thread. */
    interface PageTask {
        Page read() throws IOException;
    }

    /** Submits a task, and blocks while too many are unfinished. If this throws, the caller must stop reading. */
    void add(PageTask pageTask) throws IOException;

    /** Reports that so many more bytes of the input have been read, for the progress display. */
    default void advance(long bytes) {}
}
