package dev.millrace.plugins.backlog;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Parser;
import dev.millrace.api.channel.FlumeBacklog;
import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.CRC32;
import org.apache.flume.channel.file.proto.ProtosFactory;
import org.jspecify.annotations.Nullable;

/**
 * Reads the records of one log by their offsets. A record is a marker byte, a 32-bit length, and three messages that each follow
 * their own length: a header, a body and an empty footer. The file is open only from a read until {@link #close}.
 */
final class LogReader implements Closeable {
    static final int PUT = 1;
    static final int TAKE = 2;

    static final int COMMIT = 4;

    private static final byte RECORD_MARKER = Byte.MAX_VALUE;

    private static final int FRAME_BYTES = 1 + Integer.BYTES;
    private static final int HEADER_BYTES = 23;
    private static final int FOOTER_BYTES = 1;

    /** The most bytes that come before a record's body. */
    private static final int MAX_PREFIX = FRAME_BYTES + 1 + HEADER_BYTES + 5;

    private static final int WINDOW = 64 << 10;

    /** A record whose body begins at the offset {@code body}. Its {@code end} is beyond the log's if its write was cut short. */
    record Entry(int type, long transaction, long writeOrder, long body, long end) {}

    private final FlumeBacklog.Log log;
    private @Nullable RandomAccessFile file;
    private byte[] window = new byte[0];
    private long windowStart;
    private int windowLength;

    LogReader(FlumeBacklog.Log log) {
        this.log = log;
    }

    /** Returns null if no record begins at this offset. */
    @Nullable
    Entry entryAt(long offset) throws IOException {
        int available = (int) Math.min(MAX_PREFIX, log.length() - offset);
        if (offset < 0 || available <= FRAME_BYTES) {
            return null;
        }
        int at = load(offset, available);
        if (window[at] != RECORD_MARKER || window[at + FRAME_BYTES] != HEADER_BYTES) {
            return null;
        }
        try {
            CodedInputStream in = CodedInputStream.newInstance(window, at + FRAME_BYTES, available - FRAME_BYTES);
            var header = ProtosFactory.TransactionEventHeader.parseFrom(in.readBytes());
            int bodyLength = in.readRawVarint32();
            long body = offset + FRAME_BYTES + in.getTotalBytesRead();
            long end = offset + FRAME_BYTES + ByteBuffer.wrap(window).getInt(at + 1);
            return bodyLength >= 0
                            && body + bodyLength + FOOTER_BYTES == end
                            && header.getType() >= PUT
                            && header.getType() <= COMMIT
                    ? new Entry(header.getType(), header.getTransactionID(), header.getWriteOrderID(), body, end)
                    : null;
        } catch (InvalidProtocolBufferException e) {
            return null;
        }
    }

    /** Returns the offset of the first record after this one, or the log's length. */
    long nextEntry(long offset) throws IOException {
        long next = offset + 1;
        while (next < log.length() && entryAt(next) == null) {
            next++;
        }
        return next;
    }

    /** Whether the bytes from this offset on, which hold no record, are a write that a crash has cut short or left as zeros. */
    boolean isUnwritten(long offset) throws IOException {
        if (log.length() - offset < MAX_PREFIX) {
            return true;
        }
        int at = load(offset, MAX_PREFIX);
        return Arrays.equals(window, at, at + MAX_PREFIX, new byte[MAX_PREFIX], 0, MAX_PREFIX);
    }

    /** Returns the event of a put, or null if it is damaged. */
    ProtosFactory.@Nullable FlumeEvent event(Entry entry) throws IOException {
        ProtosFactory.Put put = entry.type() == PUT ? body(entry, ProtosFactory.Put.PARSER) : null;
        if (put == null) {
            return null;
        }
        CRC32 checksum = new CRC32();
        checksum.update(put.getEvent().getBody().asReadOnlyByteBuffer());
        return !put.hasChecksum() || put.getChecksum() == checksum.getValue() ? put.getEvent() : null;
    }

    /** Returns null if the body is damaged. */
    <T> @Nullable T body(Entry entry, Parser<T> parser) throws IOException {
        if (entry.end() > log.length()) {
            return null;
        }
        int length = (int) (entry.end() - FOOTER_BYTES - entry.body());
        int at = load(entry.body(), length);
        try {
            return parser.parseFrom(window, at, length);
        } catch (InvalidProtocolBufferException e) {
            return null;
        }
    }

    /** Brings a range of the file into the window, and returns the index at which it begins there. */
    private int load(long offset, int length) throws IOException {
        if (offset < windowStart || offset + length > windowStart + windowLength) {
            file = file == null ? new RandomAccessFile(log.file().toFile(), "r") : file;
            int size = Math.max(WINDOW, length);
            window = window.length == size ? window : new byte[size];
            windowStart = offset;
            file.seek(offset);
            windowLength = (int) Math.min(size, log.length() - offset);
            file.readFully(window, 0, windowLength);
        }
        return (int) (offset - windowStart);
    }

    @Override
    public void close() throws IOException {
        try (RandomAccessFile closing = file) {
            file = null;
            window = new byte[0];
            windowLength = 0;
        }
    }
}
