package dev.millrace.records;

import dev.millrace.api.page.Page;
import dev.millrace.api.page.PageWriter;
import dev.millrace.api.page.Schema;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;

/** Lays rows out in files. */
public interface Formatter {
    /** Fits the formatter to the columns. */
    Format bind(Schema schema) throws IOException;

    /** A formatter at work. */
    interface Format extends Closeable {
        /** Begins a file. The stream is not the writer's to close. */
        PageWriter open(OutputStream out, Compression.Chain encoders) throws IOException;

        /** Rejects the rows of a page that this format cannot hold, which must then not be written. */
        default void screen(Page page) {}

        /** The run has succeeded. */
        default void committed() throws IOException {}

        @Override
        default void close() throws IOException {}
    }
}
