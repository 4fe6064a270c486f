package dev.millrace.records.parquet;

import dev.millrace.api.load.SeekableStream;
import dev.millrace.api.page.BadDataException;
import dev.millrace.records.files.SeekableCopy;
import dev.millrace.records.text.ByteSearch;
import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.Util;

/**
 * An open Parquet file, of which several threads may read ranges. A stream that cannot seek, such as a command's output, is
 * first copied to a temporary file that only its owner can read.
 */
final class ParquetFile implements Closeable {
    private static final int TRAILER = Integer.BYTES + ParquetWriter.MAGIC.length;

    /** A page or a footer is held whole, so one that claims more than this is refused. */
    static final int MAX_BLOCK = (int) Math.min(1 << 30, Runtime.getRuntime().maxMemory() / 4);

    /** The file could not be read. Any other failure shows that its content is wrong. */
    static final class ReadFailure extends IOException {
        ReadFailure(String name, IOException cause) {
            super(name + " cannot be read", cause);
        }
    }

    private final SeekableStream file;
    private final String name;

    ParquetFile(InputStream in, String name) throws IOException {
        file = SeekableCopy.of(in);
        this.name = name;
    }

    FileMetaData readFooter() throws IOException {
        byte[] trailer =
                range(Math.max(0, file.length() - TRAILER), file.length()).readAllBytes();
        boolean hasMagic = trailer.length == TRAILER
                && ByteSearch.startsWith(trailer, Integer.BYTES, TRAILER, ParquetWriter.MAGIC);
        int length = hasMagic ? LittleEndian.getInt(trailer, 0) : 0;
        long end = file.length() - TRAILER;
        if (length <= 0 || length > Math.min(end, MAX_BLOCK)) {
            throw new BadDataException(name + " is not a whole Parquet file, or is encrypted");
        }
        return Util.readFileMetaData(
                new ByteArrayInputStream(range(end - length, end).readNBytes(length)), length);
    }

    /** Returns an unbuffered stream of the bytes {@code [from, to)}. */
    InputStream range(long from, long to) {
        if (from < 0 || from > to || to > file.length()) {
            throw new IllegalArgumentException("a column lies outside the file");
        }
        return new InputStream() {
            private long position = from;

            @Override
            public int read() throws IOException {
                byte[] one = new byte[1];
                return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
            }

            @Override
            public int read(byte[] into, int at, int length) throws IOException {
                int count = position == to ? -1 : readAt(position, into, at, (int) Math.min(length, to - position));
                position += Math.max(0, count);
                return count;
            }
        };
    }

    private synchronized int readAt(long position, byte[] into, int at, int length) throws IOException {
        try {
            file.seek(position);
            return file.readNBytes(into, at, length) < length ? -1 : length;
        } catch (IOException e) {
            throw new ReadFailure(name, e);
        }
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
