package dev.millrace.storage.codec;

import io.airlift.compress.lzo.LzoCompressor;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.zip.Adler32;

/**
 * Writes the blocks of an lzop file. Hadoop's reader stops at the first end mark, so a file has one header and one end mark,
 * however many members lie between them.
 */
final class LzopBlocks extends BlockStream {
    /** The end mark is a block length of zero. */
    static final int END_MARK_BYTES = 4;

    /** Hadoop's reader has a buffer of 256 KiB. */
    private static final int BLOCK = 224 << 10;

    private final DataOutputStream out;
    private final LzoCompressor compressor = new LzoCompressor();

    LzopBlocks(OutputStream out) {
        super(BLOCK);
        this.out = new DataOutputStream(out);
    }

    static byte[] header() {
        byte[] fields = ByteBuffer.allocate(25)
                .putShort((short) 0x1010) // The versions of lzop, of the library, and the one needed to read.
                .putShort((short) 0x2060)
                .putShort((short) 0x0940)
                .put((byte) 1) // LZO1X-1, level 5.
                .put((byte) 5)
                .putInt(0x03000001) // Unix; each block has an Adler-32 of its plain bytes.
                .putInt(0x81a4) // A regular file, rw-r--r--. No time and no name follow.
                .array();
        return ByteBuffer.allocate(38)
                .put(HexFormat.of().parseHex("894c5a4f000d0a1a0a"))
                .put(fields)
                .putInt(adler(fields, 0, fields.length))
                .array();
    }

    @Override
    void writeBlock(byte[] plain, int from, int count) throws IOException {
        byte[] packed = new byte[compressor.maxCompressedLength(count)];
        int length = Math.min(count, compressor.compress(plain, from, count, packed, 0, packed.length));
        out.writeInt(count);
        out.writeInt(length);
        out.writeInt(adler(plain, from, count));
        if (length < count) {
            out.write(packed, 0, length);
        } else {
            out.write(plain, from, count);
        }
    }

    @Override
    public void close() throws IOException {
        drain();
        out.close();
    }

    private static int adler(byte[] bytes, int from, int length) {
        Adler32 checksum = new Adler32();
        checksum.update(bytes, from, length);
        return (int) checksum.getValue();
    }
}
