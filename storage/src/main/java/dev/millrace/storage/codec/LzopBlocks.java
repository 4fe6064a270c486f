package dev.millrace.storage.codec;

import io.airlift.compress.lzo.LzoCompressor;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.zip.Adler32;

/**
 * The blocks of an lzop file. Hadoop's reader stops at the first end mark, so a file has one header and one end mark,
 * however often it was cut in between.
 */
final class LzopBlocks extends OutputStream {
    /** A block length of zero. */
    static final int END_MARK_BYTES = 4;

    /** Hadoop's reader has a buffer of 256 KiB. */
    private static final int BLOCK = 224 << 10;

    private final DataOutputStream out;
    private final LzoCompressor compressor = new LzoCompressor();
    private final ByteArrayOutputStream pending = new ByteArrayOutputStream();

    LzopBlocks(OutputStream out) {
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
                .putInt(adler(fields))
                .array();
    }

    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int from, int length) throws IOException {
        for (int done = 0, step; done < length; done += step) {
            step = Math.min(length - done, BLOCK - pending.size());
            pending.write(bytes, from + done, step);
            if (pending.size() == BLOCK) {
                writeBlock();
            }
        }
    }

    @Override
    public void close() throws IOException {
        if (pending.size() > 0) {
            writeBlock();
        }
    }

    private void writeBlock() throws IOException {
        byte[] plain = pending.toByteArray();
        pending.reset();
        byte[] packed = new byte[compressor.maxCompressedLength(plain.length)];
        int length = Math.min(plain.length, compressor.compress(plain, 0, plain.length, packed, 0, packed.length));
        out.writeInt(plain.length);
        out.writeInt(length);
        out.writeInt(adler(plain));
        out.write(length < plain.length ? packed : plain, 0, length);
    }

    private static int adler(byte[] bytes) {
        Adler32 checksum = new Adler32();
        checksum.update(bytes);
        return (int) checksum.getValue();
    }
}
