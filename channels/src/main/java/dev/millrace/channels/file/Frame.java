package dev.millrace.channels.file;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * A record, or one part of a record that is too large for one frame, behind a header with checksums.
 *
 * <p>The fields of the header are, by byte offset:
 *
 * <pre>
 * 0  version 1, "MRF"   8  sequence     24 part    28 CRC-32C of the payload
 * 4  payload length     16 lastForced   26 parts   32 CRC-32C of the segment's salt and bytes 0 to 31
 * </pre>
 *
 * @param sequence the record's number in the log
 * @param lastForced the sequence number of the last record that was on disk when this one was written. Recovery uses it
 *     to tell damage from a torn write
 * @param part the index of this frame among the record's {@code parts} frames
 */
record Frame(long sequence, long lastForced, int part, int parts, ByteBuffer payload) {
    static final int MAGIC = 0x014d5246;
    static final int HEADER = 36;

    private static final int MAX_PAYLOAD = SegmentFraming.MAX_FRAME - HEADER;

    /** Appends a record as frames, and returns how many bytes they have. */
    static long append(SegmentFraming.Appender to, int salt, long sequence, long lastForced, List<ByteBuffer> record)
            throws IOException {
        long length = record.stream().mapToLong(ByteBuffer::remaining).sum();
        int parts = (int) ((length + MAX_PAYLOAD - 1) / MAX_PAYLOAD);
        for (int part = 0; part < parts; part++) {
            List<ByteBuffer> pieces = payloadAt(record, (long) part * MAX_PAYLOAD);
            CRC32C checksum = new CRC32C();
            pieces.forEach(piece -> checksum.update(piece.duplicate()));
            ByteBuffer header = ByteBuffer.allocate(HEADER)
                    .putInt(MAGIC)
                    .putInt(pieces.stream().mapToInt(ByteBuffer::remaining).sum())
                    .putLong(sequence)
                    .putLong(lastForced)
                    .putShort((short) part)
                    .putShort((short) parts)
                    .putInt((int) checksum.getValue());
            header.putInt(headerChecksum(header.array(), salt)).flip();
            pieces.add(0, header);
            to.append(pieces);
        }
        return length + (long) parts * HEADER;
    }

    /** Returns views of the record's bytes that go into the frame which starts at this offset in the record. */
    private static List<ByteBuffer> payloadAt(List<ByteBuffer> record, long from) {
        List<ByteBuffer> pieces = new ArrayList<>();
        long at = 0;
        for (ByteBuffer piece : record) {
            long start = Math.max(0, from - at);
            long end = Math.min(piece.remaining(), from + MAX_PAYLOAD - at);
            if (start < end) {
                pieces.add(piece.slice(piece.position() + (int) start, (int) (end - start)));
            }
            at += piece.remaining();
        }
        return pieces;
    }

    /** Returns the length of the frame that begins with these bytes, or -1 if they are not a valid header. */
    static int length(byte[] header, int salt) {
        ByteBuffer bytes = ByteBuffer.wrap(header);
        boolean valid = header.length >= HEADER
                && bytes.getInt(0) == MAGIC
                && bytes.getInt(HEADER - Integer.BYTES) == headerChecksum(header, salt);
        return valid && bytes.getInt(4) >= 0 && bytes.getInt(4) <= MAX_PAYLOAD ? HEADER + bytes.getInt(4) : -1;
    }

    /** Returns null unless the bytes begin with a whole, undamaged frame. */
    static @Nullable Frame parse(byte @Nullable [] frame, int salt) {
        int length = frame == null ? -1 : length(frame, salt);
        if (frame == null || length < 0 || length > frame.length) {
            return null;
        }
        ByteBuffer bytes = ByteBuffer.wrap(frame);
        CRC32C checksum = new CRC32C();
        checksum.update(frame, HEADER, length - HEADER);
        if ((int) checksum.getValue() != bytes.getInt(28)) {
            return null;
        }
        return new Frame(
                bytes.getLong(8),
                bytes.getLong(16),
                bytes.getShort(24),
                bytes.getShort(26),
                bytes.slice(HEADER, length - HEADER));
    }

    private static int headerChecksum(byte[] header, int salt) {
        CRC32C checksum = new CRC32C();
        checksum.update(ByteBuffer.allocate(Integer.BYTES).putInt(0, salt));
        checksum.update(header, 0, HEADER - Integer.BYTES);
        return (int) checksum.getValue();
    }

    boolean isLastPart() {
        return part == parts - 1;
    }

    /** Whether this frame comes directly after another, with none missing between them. */
    boolean follows(Frame other) {
        return other.isLastPart()
                ? sequence == other.sequence + 1 && part == 0
                : sequence == other.sequence && part == other.part + 1;
    }

    boolean isAfter(Frame other) {
        return sequence > other.sequence || (sequence == other.sequence && part > other.part);
    }
}
