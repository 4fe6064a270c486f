package dev.millrace.storage.codec;

import dev.millrace.api.page.Bytes;
import dev.millrace.api.page.PageWriter;
import dev.millrace.storage.Workers;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * Compresses a file so that it can be truncated after any {@link #endMember} and completed with the {@link #trailer}. It
 * never closes the file's stream.
 */
public final class CompressedFile extends BlockStream {
    /** Each block is compressed on its own. At this size, that makes a file about 1% larger. */
    private static final int BLOCK = 512 << 10;

    /** On logs this takes a fifth less time than the usual level 6, and gives 2% more bytes. */
    private static final int GZIP_LEVEL = 5;

    /** Bounds the blocks that all files together have given to the workers. Beyond it a file's own thread compresses. */
    private static final Semaphore IN_FLIGHT = new Semaphore(2 * Workers.CORES);

    private final Codec codec;
    private final OutputStream out;
    private final @Nullable Bzip2Stream bzip2;

    /** The blocks that are being compressed, oldest first. Each gives the step that writes it. */
    private final Deque<Future<PageWriter.Step>> window = new ArrayDeque<>();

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
        // Waiting only by the window's size keeps the order of the writes the same in every run.
        writeOldest(Workers.CORES);
        if (length < BLOCK / 8 || !IN_FLIGHT.tryAcquire()) {
            window.add(CompletableFuture.completedFuture(compress(bytes, from, length)));
            return;
        }
        byte[] copy = Arrays.copyOfRange(bytes, from, from + length);
        window.add(Workers.submit(() -> {
            try {
                return compress(copy, 0, length);
            } finally {
                IN_FLIGHT.release();
            }
        }));
    }

    private PageWriter.Step compress(byte[] bytes, int from, int length) throws IOException {
        Bzip2Stream stream = bzip2;
        if (stream != null) {
            List<byte[]> blocks = stream.compress(bytes, from, length);
            return () -> stream.write(blocks);
        }
        Bytes member = new Bytes(length / 8);
        try (OutputStream encoder = codec.encode(member, codec == Codec.GZIP ? GZIP_LEVEL : codec.defaultLevel())) {
            encoder.write(bytes, from, length);
        }
        return () -> member.writeTo(out);
    }

    private void writeOldest(int keep) throws IOException {
        while (window.size() > keep) {
            Workers.await(window.removeFirst()).write();
        }
    }

    /** Compresses and writes all that is buffered. No member is ever empty. */
    public void endMember() throws IOException {
        drain();
        writeOldest(0);
    }

    /** Returns the bytes that complete the file after {@link #endMember}. */
    public byte[] trailer() {
        return bzip2 != null ? bzip2.trailer() : new byte[codec == Codec.LZOP ? LzopBlocks.END_MARK_BYTES : 0];
    }
}
