package dev.millrace.storage.codec;

import dev.millrace.api.page.Bytes;
import java.io.IOException;
import java.io.OutputStream;

/** Divides what is written into blocks of a fixed size. Its buffer grows only as needed, since many may be open. */
abstract class BlockStream extends OutputStream {
    private final int blockSize;
    private Bytes pending = new Bytes(0);

    BlockStream(int blockSize) {
        this.blockSize = blockSize;
    }

    /** Takes a block, which is never empty. */
    abstract void writeBlock(byte[] bytes, int from, int length) throws IOException;

    @Override
    public void write(int value) throws IOException {
        pending.write(value);
        writePendingIfFull();
    }

    @Override
    public void write(byte[] bytes, int from, int length) throws IOException {
        for (int done = 0, step; done < length; done += step) {
            step = Math.min(length - done, blockSize - pending.size());
            if (step == blockSize) {
                writeBlock(bytes, from + done, step);
            } else {
                pending.write(bytes, from + done, step);
                writePendingIfFull();
            }
        }
    }

    private void writePendingIfFull() throws IOException {
        if (pending.size() == blockSize) {
            writeBlock(pending.data(), 0, blockSize);
            pending.truncate(0);
        }
    }

    /** Writes the buffered bytes as a short block, and frees the buffer. */
    final void drain() throws IOException {
        if (pending.size() > 0) {
            writeBlock(pending.data(), 0, pending.size());
        }
        pending = new Bytes(0);
    }
}
