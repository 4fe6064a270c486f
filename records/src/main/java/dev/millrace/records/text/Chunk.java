package dev.millrace.records.text;

import dev.millrace.api.page.BadDataException;
import dev.millrace.api.page.Origin;
import dev.millrace.api.page.Schema;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;

/**
 * A block of whole records from a file, in UTF-8. Line numbers are computed only on demand, for example for a bad row.
 */
public final class Chunk implements Origin {
    /** The size limit of one record, in bytes. */
    public static final int MAX_RECORD =
            (int) Math.min(512 << 20, Runtime.getRuntime().maxMemory() / 16);

    private static final int SIZE = 256 << 10;
    private static final int FIRST_SIZE = 64 << 10;

    private final String name;
    private final byte[] data;
    private final int length;
    private final long firstLine;
    private final boolean last;
    private final byte lineEnd;
    private final int lineEnds;
    private int countedTo;
    private int counted;

    /** Finds the record boundaries of a format. */
    public interface Framing {
        /**
         * Returns the end of the last complete record, or 0 if there is none. The data starts at a record, and more
         * will follow it.
         */
        int boundary(byte[] data, int length);

        /** Whether a new framing could go on from the last boundary that this one has found. */
        default boolean isStateless() {
            return true;
        }
    }

    /** Receives the chunks of a file in order. */
    public interface Receiver {
        void accept(Chunk chunk) throws IOException;
    }

    private Chunk(String name, byte[] data, int length, long firstLine, boolean last) {
        this.last = last;
        this.name = name;
        this.data = data;
        this.length = length;
        this.firstLine = firstLine;
        lineEnd = (byte) (ByteSearch.find(data, 0, length, (byte) '\n') < length ? '\n' : '\r');
        lineEnds = ByteSearch.count(data, 0, length, lineEnd);
    }

    /** Cuts the rest of a stream into chunks. */
    public static void split(InputStream in, String name, long firstLine, Framing framing, Receiver receiver)
            throws IOException {
        // The first buffer is small, since a load may have thousands of small files.
        byte[] buffer = new byte[FIRST_SIZE];
        long line = firstLine;
        int filled = in.readNBytes(buffer, 0, buffer.length);
        if (filled == FIRST_SIZE) {
            buffer = Arrays.copyOf(buffer, SIZE);
            filled += in.readNBytes(buffer, filled, SIZE - filled);
        }
        for (boolean last = false; !last; ) {
            last = filled < buffer.length;
            int end = last ? filled : framing.boundary(buffer, filled);
            if (end == 0 && filled > MAX_RECORD) {
                throw new BadDataException(name + ":" + line + ": a record may have " + (MAX_RECORD >> 20)
                        + " MiB at most; check the parser's settings, or give Java more heap with -Xmx");
            }
            int rest = filled - end;
            byte[] next = new byte[last ? 0 : Math.max(SIZE, Math.min(MAX_RECORD + 1, 2 * rest))];
            System.arraycopy(buffer, end, next, 0, rest);
            if (end > 0 || last) {
                Chunk chunk = new Chunk(name, buffer, end, line, last);
                line += chunk.lineEnds;
                receiver.accept(chunk);
            }
            buffer = next;
            filled = rest + in.readNBytes(buffer, rest, buffer.length - rest);
        }
    }

    /** Implements {@link Framing} for formats with one record on each line. */
    public static int lastLineEnd(byte[] data, int length) {
        // A last carriage return may be half of a line end.
        int end = length > 0 && data[length - 1] == '\r' ? length - 1 : length;
        while (end > 0 && data[end - 1] != '\n' && data[end - 1] != '\r') {
            end--;
        }
        return end;
    }

    /** Returns the records before {@code end}, as a chunk that is not the last of its file. */
    Chunk upTo(int end) {
        return new Chunk(name, data, end, firstLine, false);
    }

    public byte[] data() {
        return data;
    }

    public boolean isLast() {
        return last;
    }

    public int length() {
        return length;
    }

    /**
     * Estimates the number of rows. The estimate is capped by the size, so that a wide schema cannot cause a huge
     * allocation.
     */
    public int rowsFor(Schema schema) {
        return Math.min(lineEnds, length / schema.size()) + 1;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public long line(int from) {
        counted = from < countedTo
                ? ByteSearch.count(data, 0, from, lineEnd)
                : counted + ByteSearch.count(data, countedTo, from, lineEnd);
        countedTo = from;
        return firstLine + counted;
    }

    @Override
    public byte[] text(int from, int to) {
        return Arrays.copyOfRange(data, from, to);
    }
}
