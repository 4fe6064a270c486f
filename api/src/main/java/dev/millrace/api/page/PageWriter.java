package dev.millrace.api.page;

import java.io.IOException;

/** Writes the pages of one task in two steps: they are encoded in parallel, and then written in order. */
public interface PageWriter {
    /** Encodes a page. Any thread may call this, for several pages at once. */
    Step encode(Page page) throws IOException;

    /** Estimates how many bytes the rows that this writer still holds will add to its output. */
    default long pending() {
        return 0;
    }

    /** Estimates how many bytes of heap this writer holds between two steps. */
    default long weight() {
        return 0;
    }

    /** Writes out as many of the held rows as the format allows, to free memory. */
    default void flush() throws IOException {}

    /** Completes the output after the last page has been written. */
    default void finish() throws IOException {}

    /**
     * Writes an encoded page. One thread runs all steps in page order. A step may reject rows that the destination
     * refuses.
     */
    interface Step {
        void write() throws IOException;
    }
}
