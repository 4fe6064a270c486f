package dev.millrace.api.load;

import java.io.IOException;
import java.io.InputStream;

/** An open file from which any range can be read, by seeking to its start. The stream has no buffer of its own. */
public abstract class SeekableStream extends InputStream {
    /** Returns the length that the file had when it was opened. A named pipe has the length 0, and cannot seek. */
    public abstract long length();

    /** Returns the offset of the next byte that will be read. */
    public abstract long position() throws IOException;

    public abstract void seek(long position) throws IOException;

    /**
     * Whether the file was modified after it was opened, so that the ranges that were read may not belong together. This
     * works on a closed stream too.
     */
    public abstract boolean hasChanged() throws IOException;

    @Override
    public abstract int read(byte[] into, int from, int length) throws IOException;

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }
}
