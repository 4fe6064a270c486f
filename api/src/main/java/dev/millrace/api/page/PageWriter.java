package dev.millrace.api.page;

import java.io.IOException;

/** Writes the pages of one task in two steps, so that every core can help and the rows still keep their order. */
public interface PageWriter {
    /** The first step, which any thread may take, for several pages at once. */
    Step encode(Page page) throws IOException;

    /** Follows the last step. */
    default void finish() throws IOException {}

    /** The second step. One thread takes them all, in the order of the pages, and may reject rows that are refused. */
    interface Step {
        void write() throws IOException;
    }
}
