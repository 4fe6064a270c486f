package dev.millrace.records.avro;

import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.Bytes;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.PageWriter;
import dev.millrace.records.typed.StoredColumn;
import dev.millrace.storage.codec.BlockCodec;
import dev.millrace.storage.codec.Codec;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.List;
import java.util.Optional;
import java.util.zip.CRC32;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.EncoderFactory;

/**
 * Writes one container file. The library's writer compresses on the writing thread and holds 80 KB from the start, so the
 * few lines of the container's framing are here. A large page becomes a block on the thread that encodes it.
 */
final class AvroWriter implements PageWriter {
    private static final int BLOCK_BYTES = 64_000;
    private static final SecureRandom RANDOM = new SecureRandom();

    private final List<StoredColumn> columns;
    private final Optional<Codec> codec;
    private final OutputStream out;
    private final byte[] sync = new byte[DataFileConstants.SYNC_SIZE];

    /** The rows of small pages, which wait for enough to fill a block. */
    private Bytes waiting = new Bytes(0);

    private long waitingRows;

    AvroWriter(List<StoredColumn> columns, String schema, Optional<Codec> codec, OutputStream out) throws IOException {
        this.columns = columns;
        this.codec = codec;
        this.out = out;
        RANDOM.nextBytes(sync);
        Bytes header = new Bytes(0);
        BinaryEncoder encoder = EncoderFactory.get().directBinaryEncoder(header, null);
        encoder.writeFixed(DataFileConstants.MAGIC);
        encoder.setItemCount(2);
        encoder.writeString(DataFileConstants.SCHEMA);
        encoder.writeString(schema);
        encoder.writeString(DataFileConstants.CODEC);
        encoder.writeString(codec.map(used -> used.nameIn(Codec.Family.AVRO)).orElse(DataFileConstants.NULL_CODEC));
        encoder.writeMapEnd();
        encoder.writeFixed(sync);
        header.writeTo(out);
    }

    @Override
    public Step encode(Page page) throws IOException {
        Bytes encoded;
        try {
            encoded = new RowEncoder(columns).encode(page);
        } catch (BadValue e) {
            return StoredColumn.refuse(columns, page, e);
        }
        int rows = page.size();
        if (encoded.size() >= BLOCK_BYTES) {
            Bytes block = block(encoded, rows);
            return () -> {
                flush();
                block.writeTo(out);
            };
        }
        return () -> {
            encoded.writeTo(waiting);
            waitingRows += rows;
            if (waiting.size() >= BLOCK_BYTES) {
                flush();
            }
        };
    }

    private Bytes block(Bytes rows, long count) throws IOException {
        byte[] body = codec.isPresent() ? BlockCodec.compress(codec.get(), rows.data(), rows.size()) : rows.toArray();
        byte[] checksum = codec.equals(Optional.of(Codec.SNAPPY)) ? checksum(rows) : new byte[0];
        Bytes block = new Bytes(body.length + 4 * DataFileConstants.SYNC_SIZE);
        BinaryEncoder encoder = EncoderFactory.get().directBinaryEncoder(block, null);
        encoder.writeLong(count);
        encoder.writeLong((long) body.length + checksum.length);
        encoder.writeFixed(body);
        encoder.writeFixed(checksum);
        encoder.writeFixed(sync);
        return block;
    }

    /** A snappy block ends with a checksum of its uncompressed bytes. */
    private static byte[] checksum(Bytes rows) {
        CRC32 checksum = new CRC32();
        checksum.update(rows.data(), 0, rows.size());
        return ByteBuffer.allocate(Integer.BYTES)
                .putInt((int) checksum.getValue())
                .array();
    }

    @Override
    public long pending() {
        return waiting.size() / 2;
    }

    @Override
    public long weight() {
        return waiting.data().length;
    }

    @Override
    public void flush() throws IOException {
        if (waitingRows > 0) {
            block(waiting, waitingRows).writeTo(out);
            waiting = new Bytes(0);
            waitingRows = 0;
        }
    }

    @Override
    public void finish() throws IOException {
        flush();
        out.close();
    }
}
