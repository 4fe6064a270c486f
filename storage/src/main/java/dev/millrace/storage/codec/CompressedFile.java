package dev.millrace.storage.codec;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/**
 * Compresses a file so that it can be truncated after any {@link #endMember} and completed with the {@link #trailer}. It
 * never closes the file's stream.
 */
public final class CompressedFile extends BlockStream {
    /** A compressor needs about this much memory, so a file holds one only once it has this much to compress. */
    private static final int BLOCK = 512 << 10;

    private final Codec codec;
    private final OutputStream out;
    private final @Nullable Bzip2Stream bzip2;
    private @Nullable OutputStream member;

    public CompressedFile(Codec codec, OutputStream out) throws IOException {
        super(codec == Codec.BZIP2 ? Bzip2Stream.blockInput(codec.defaultLevel()) : BLOCK);
        this.codec = codec;
        this.out = out;
        bzip2 = codec == Codec.BZIP2 ? new Bzip2Stream(out, codec.defaultLevel()) : null;
        if (codec == Codec.LZOP) {
            out.write(LzopBlocks.header());
        }
    }

    @Override
    void writeBlock(byte[] bytes, int from, int length) throws IOException {
        if (bzip2 != null) {
            bzip2.write(bzip2.compress(bytes, from, length));
            return;
        }
        if (member == null) {
            member = codec.encode(new KeptOpen(out), codec.defaultLevel());
        }
        member.write(bytes, from, length);
    }

    /** Compresses all that is buffered, and frees the compressor. No member is ever empty. */
    public void endMember() throws IOException {
        drain();
        if (member != null) {
            member.close();
            member = null;
        }
    }

    /** Returns the bytes that complete the file after {@link #endMember}. */
    public byte[] trailer() {
        return bzip2 != null ? bzip2.trailer() : new byte[codec == Codec.LZOP ? LzopBlocks.END_MARK_BYTES : 0];
    }

    private static final class KeptOpen extends FilterOutputStream {
        KeptOpen(OutputStream out) {
            super(out);
        }

        @Override
        public void write(byte[] bytes, int from, int length) throws IOException {
            out.write(bytes, from, length);
        }

        @Override
        public void close() {}
    }
}
