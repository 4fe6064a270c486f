package dev.millrace.api.load;

import dev.millrace.api.page.Page;
import dev.millrace.api.page.PageWriter;
import dev.millrace.api.page.Schema;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;

/** Writes rows in a file format, such as CSV or Parquet. */
public interface Formatter {
    /** Prepares the formatter for a run with these columns. */
    Format bind(Schema schema) throws IOException;

    /** Whether the files are made for query engines: they store their columns' types, and are best few and large. */
    default boolean writesTables() {
        return false;
    }

    /** Returns a formatter that binds like the given one, and {@linkplain #writesTables writes tables}. */
    static Formatter ofTables(Formatter formatter) {
        return new Formatter() {
            @Override
            public Format bind(Schema schema) throws IOException {
                return formatter.bind(schema);
            }

            @Override
            public boolean writesTables() {
                return true;
            }
        };
    }

    /** A formatter that is bound to a schema. It may write several files at once. */
    interface Format extends Closeable {
        /**
         * Begins a file, whose bytes pass through the compression into the stream. The writer may close the stream when it
         * finishes.
         */
        PageWriter open(OutputStream out, Compression compression) throws IOException;

        /**
         * Rejects the rows of a page that this format cannot hold. The format's writers must do that themselves, so only a
         * caller that needs to know before it chooses a file calls this.
         */
        default void rejectInvalid(Page page) {}

        /** Is called once the run has succeeded. */
        default void committed() throws IOException {}

        @Override
        default void close() throws IOException {}
    }
}
