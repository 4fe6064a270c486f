package dev.millrace.api.load;

import dev.millrace.api.config.Setting;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.PageConsumer;
import dev.millrace.api.page.Schema;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;

/** Makes rows of a file's bytes. Several threads use it at once. */
public interface Parser {
    /** The option with which a parser or a filter is told to go on after a bad row. */
    Setting<Boolean> STOP_ON_INVALID = Setting.flag(
            "stop_on_invalid_record",
            true,
            "Whether a row that cannot be read fails the run. Else it goes to the reject file.");

    Schema schema();

    /** The run has succeeded. */
    default void committed() throws IOException {}

    /** Reads one file to its end. */
    void read(InputStream in, String name, PageConsumer consumer) throws IOException;

    /**
     * Whether the format is read out of order, as Parquet is. {@link #read} then gets a {@link SeekableStream} if the input
     * is a file without decoders.
     */
    default boolean needsSeek() {
        return false;
    }

    /** A reader for one thread, if records of this format can come one by one, as events do. */
    default Optional<RecordReader> recordReader() {
        return Optional.empty();
    }

    /** Reads records that are cut already. */
    interface RecordReader {
        /** Adds the rows of some bytes to a page, or rejects them there. It leaves the bytes as they are. */
        void read(byte[] data, int from, int to, Page page);

        /** Whether the records are text, from which a byte order mark and a last carriage return may be dropped. */
        default boolean isText() {
            return true;
        }

        /** Returns how many members of records no column has taken since the last call. */
        default long takeUnusedMembers() {
            return 0;
        }
    }
}
