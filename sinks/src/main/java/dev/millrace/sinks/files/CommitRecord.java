package dev.millrace.sinks.files;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.millrace.api.takeover.Delivery;
import dev.millrace.storage.Binary;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32C;

/**
 * One record of a session's log. {@code docs/formats.md} has the layout.
 *
 * @param commit the number of the session's latest commit, or 0
 * @param activeAt when the progress or a delivery last changed, in epoch milliseconds
 * @param held the changed deliveries that the session itself has committed
 * @param carried the changed deliveries that it keeps for logs that have been deleted
 */
record CommitRecord(long commit, long activeAt, FileProgress progress, List<Delivery> held, List<Delivery> carried) {
    private static final byte[] HEADER = "millrace-commits/1\n".getBytes(US_ASCII);
    private static final int FRAME_BYTES = 2 * Integer.BYTES;

    /** Encodes the record, after the header of a segment if it is the first. */
    byte[] encode(boolean isFirst) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        out.writeLong(commit);
        out.writeLong(activeAt);
        Binary.writeList(out, ProgressFormat.rows(progress), (to, row) -> Binary.writeList(to, row, Binary::writeText));
        Binary.writeList(out, held, (to, delivery) -> delivery.write(to));
        Binary.writeList(out, carried, (to, delivery) -> delivery.write(to));
        byte[] body = bytes.toByteArray();
        byte[] header = isFirst ? HEADER : new byte[0];
        return ByteBuffer.allocate(header.length + FRAME_BYTES + body.length)
                .put(header)
                .putInt(body.length)
                .putInt(checksum(body, 0, body.length))
                .put(body)
                .array();
    }

    /** Decodes a segment up to its first incomplete record, which a crash or a fence has torn. */
    static List<CommitRecord> decode(byte[] segment, String path) throws IOException {
        int start = Math.min(segment.length, HEADER.length);
        if (!Arrays.equals(segment, 0, start, HEADER, 0, start)) {
            throw new IOException(path + " is not a commit log that this version can read; upgrade this agent");
        }
        List<CommitRecord> records = new ArrayList<>();
        ByteBuffer rest = ByteBuffer.wrap(segment).position(start);
        while (rest.remaining() > FRAME_BYTES) {
            int length = rest.getInt();
            int expected = rest.getInt();
            if (length <= 0 || length > rest.remaining() || checksum(segment, rest.position(), length) != expected) {
                break;
            }
            DataInputStream in = new DataInputStream(new ByteArrayInputStream(segment, rest.position(), length));
            records.add(new CommitRecord(
                    in.readLong(),
                    in.readLong(),
                    ProgressFormat.fromRows(Binary.readList(in, row -> Binary.readList(row, Binary::readText))),
                    Binary.readList(in, Delivery::read),
                    Binary.readList(in, Delivery::read)));
            rest.position(rest.position() + length);
        }
        return records;
    }

    private static int checksum(byte[] bytes, int from, int length) {
        CRC32C checksum = new CRC32C();
        checksum.update(bytes, from, length);
        return (int) checksum.getValue();
    }
}
