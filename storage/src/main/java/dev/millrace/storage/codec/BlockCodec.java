package dev.millrace.storage.codec;

import dev.millrace.api.page.Bytes;
import io.airlift.compress.lz4.Lz4Compressor;
import io.airlift.compress.lz4.Lz4Decompressor;
import io.airlift.compress.lz4.Lz4HadoopStreams;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import org.xerial.snappy.Snappy;

/** A codec as Parquet's pages and Avro's blocks use it: on one whole block in memory, without Hadoop's framing. */
public final class BlockCodec {
    /** Larger outputs get a buffer of their own, so that no thread keeps one for a rare large value. */
    private static final int REUSED_BYTES = 2 << 20;

    private static final ThreadLocal<Bytes> OUTPUT = ThreadLocal.withInitial(() -> new Bytes(0));

    private BlockCodec() {}

    /** Compresses the first bytes of an array. Deflate is raw, without a header. */
    public static byte[] compress(Codec codec, byte[] data, int length) throws IOException {
        Bytes out = length < REUSED_BYTES ? OUTPUT.get() : new Bytes(0);
        out.truncate(0);
        switch (codec) {
            case SNAPPY -> {
                out.extend(Snappy.maxCompressedLength(length));
                out.truncate(Snappy.compress(data, 0, length, out.data(), 0));
            }
            case LZ4 -> {
                Lz4Compressor lz4 = new Lz4Compressor();
                out.extend(lz4.maxCompressedLength(length));
                out.truncate(lz4.compress(data, 0, length, out.data(), 0, out.size()));
            }
            case DEFLATE -> deflate(data, length, out);
            default -> {
                try (OutputStream encoder = codec.encode(out, codec.defaultLevel())) {
                    encoder.write(data, 0, length);
                }
            }
        }
        return out.toArray();
    }

    private static void deflate(byte[] data, int length, Bytes out) throws IOException {
        Deflater deflater = new Deflater(Deflater.DEFAULT_COMPRESSION, true);
        try (OutputStream encoder = new DeflaterOutputStream(out, deflater, Codec.BUFFER)) {
            encoder.write(data, 0, length);
        } finally {
            deflater.end();
        }
    }

    /**
     * Decompresses {@code [from, to)} into the start of an array.
     *
     * @throws IOException if the block is damaged, or does not give that many bytes
     */
    public static void decompress(Codec codec, byte[] data, int from, int to, byte[] out, int length)
            throws IOException {
        int actual = switch (codec) {
            // The native code does not check the room in the output.
            case SNAPPY ->
                Snappy.uncompressedLength(data, from, to - from) == length
                        ? Snappy.uncompress(data, from, to - from, out, 0)
                        : -1;
            case LZ4 -> new Lz4Decompressor().decompress(data, from, to - from, out, 0, length);
            default -> {
                try (InputStream decoder = codec.decode(new ByteArrayInputStream(data, from, to - from))) {
                    yield decoder.readNBytes(out, 0, length) + (decoder.read() < 0 ? 0 : 1);
                }
            }
        };
        requireLength(actual, length);
    }

    /** Works like {@link #decompress}, for lz4 in Hadoop's framing, which Parquet's obsolete codec {@code LZ4} has. */
    public static void decompressHadoopLz4(byte[] data, int from, int to, byte[] out, int length) throws IOException {
        try (InputStream decoder =
                new Lz4HadoopStreams().createInputStream(new ByteArrayInputStream(data, from, to - from))) {
            requireLength(decoder.readNBytes(out, 0, length), length);
        }
    }

    private static void requireLength(int actual, int expected) throws IOException {
        if (actual != expected) {
            throw new IOException("a compressed block has the wrong length");
        }
    }
}
