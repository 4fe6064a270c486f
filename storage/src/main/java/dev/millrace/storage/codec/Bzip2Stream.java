package dev.millrace.storage.codec;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.millrace.api.page.Bytes;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorOutputStream;

/**
 * Writes one bzip2 stream from blocks that were compressed separately.
 *
 * <p>Trino and Hadoop 2 cannot read a file that is a series of bzip2 streams. A single stream is a header, blocks that
 * do not depend on each other, and a trailer with a checksum of the blocks' checksums. A block normally ends in the
 * middle of a byte. Here each is padded to whole bytes, so threads can compress blocks in parallel, and a file can be
 * truncated after any block and completed with the {@link #trailer()}.
 */
final class Bzip2Stream {
    static final int MAX_LEVEL = 9;

    /** A block holds almost 100,000 bytes for each level, after a run-length encoding that may add a quarter. */
    private static final int INPUT_PER_LEVEL = 79_000;

    private static final int HEADER_BYTES = 4;
    private static final int MAGIC_BYTES = 6;
    private static final long END_MAGIC = 0x177245385090L;
    private static final int TRAILER_BYTES = MAGIC_BYTES + Integer.BYTES;

    /** The bits of a block before its symbol map: the magic, the checksum, a flag, and a pointer into the data. */
    private static final int BITS_BEFORE_MAP = 48 + 32 + 1 + 24;

    private static final int MAP_ROW_BITS = 16;
    private static final int TABLE_COUNT_BITS = 3;
    private static final int SELECTOR_COUNT_BITS = 15;

    private final OutputStream out;
    private final int level;
    private boolean begun;
    private int checksum;

    /** Writes nothing until the first block arrives. */
    Bzip2Stream(OutputStream out, int level) {
        this.out = out;
        this.level = level;
    }

    /** Returns the number of input bytes that are sure to fit in one block. */
    static int blockInput(int level) {
        return level * INPUT_PER_LEVEL;
    }

    /** Compresses bytes into blocks for {@link #write}. Any thread may call this. */
    List<byte[]> compress(byte[] plain, int from, int count) throws IOException {
        List<byte[]> blocks = new ArrayList<>();
        for (int done = 0, length; done < count; done += length) {
            length = Math.min(blockInput(level), count - done);
            Bytes stream = new Bytes(length / 4);
            // The compressor allocates by the level, so a short input gets the lowest level that holds it.
            try (OutputStream compressor =
                    new BZip2CompressorOutputStream(stream, 1 + (length - 1) / INPUT_PER_LEVEL)) {
                compressor.write(plain, from + done, length);
            }
            blocks.add(padToWholeBytes(onlyBlock(stream)));
        }
        return blocks;
    }

    /** Appends blocks to the stream. */
    void write(List<byte[]> blocks) throws IOException {
        for (byte[] block : blocks) {
            if (!begun) {
                out.write(("BZh" + level).getBytes(US_ASCII));
                begun = true;
            }
            out.write(block);
            checksum = Integer.rotateLeft(checksum, 1) ^ ByteBuffer.wrap(block).getInt(MAGIC_BYTES);
        }
    }

    /** Returns the bytes that end the stream after the blocks written so far. A stream without blocks stays empty. */
    byte[] trailer() {
        return begun ? trailer(checksum) : new byte[0];
    }

    private static byte[] trailer(int checksum) {
        return ByteBuffer.allocate(TRAILER_BYTES)
                .putShort((short) (END_MAGIC >>> Integer.SIZE))
                .putInt((int) END_MAGIC)
                .putInt(checksum)
                .array();
    }

    /** Returns the bits between the header and the trailer of a stream that has one block. Up to seven bits follow the trailer. */
    private static BigInteger onlyBlock(Bytes stream) {
        int blockChecksum = ByteBuffer.wrap(stream.data()).getInt(HEADER_BYTES + MAGIC_BYTES);
        BigInteger trailer = new BigInteger(1, trailer(blockChecksum));
        BigInteger bits = new BigInteger(1, stream.data(), HEADER_BYTES, stream.size() - HEADER_BYTES);
        BigInteger end = lowBits(bits, (TRAILER_BYTES + 1) * Byte.SIZE);
        for (int unused = 0; unused < Byte.SIZE; unused++) {
            if (lowBits(end.shiftRight(unused), TRAILER_BYTES * Byte.SIZE).equals(trailer)) {
                return bits.shiftRight(unused + TRAILER_BYTES * Byte.SIZE);
            }
        }
        throw new IllegalStateException("the bzip2 compressor wrote more than one block");
    }

    /**
     * Pads a block with extra selectors. A selector names the Huffman table for 50 symbols, and the shortest is a single
     * zero bit. Decoders read those beyond the block's last symbol, but never use them.
     */
    private static byte[] padToWholeBytes(BigInteger block) {
        int length = block.bitLength() + 2; // The magic begins with two zero bits.
        int padding = Math.floorMod(-length, Byte.SIZE);

        // Each position is the number of bits that follow it.
        int position = length - BITS_BEFORE_MAP - MAP_ROW_BITS;
        int mapRows = Integer.bitCount(field(block, position, MAP_ROW_BITS));
        int countPosition = position - mapRows * MAP_ROW_BITS - TABLE_COUNT_BITS - SELECTOR_COUNT_BITS;
        position = countPosition;
        for (int selectors = field(block, countPosition, SELECTOR_COUNT_BITS); selectors > 0; ) {
            selectors -= block.testBit(--position) ? 0 : 1; // A zero bit ends each selector.
        }
        return block.add(BigInteger.valueOf(padding).shiftLeft(countPosition))
                .shiftRight(position)
                .shiftLeft(position + padding)
                .or(lowBits(block, position))
                .toByteArray();
    }

    private static int field(BigInteger bits, int position, int width) {
        return lowBits(bits.shiftRight(position), width).intValue();
    }

    private static BigInteger lowBits(BigInteger bits, int count) {
        return bits.and(BigInteger.ONE.shiftLeft(count).subtract(BigInteger.ONE));
    }
}
