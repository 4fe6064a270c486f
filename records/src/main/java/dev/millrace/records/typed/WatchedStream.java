package dev.millrace.records.typed;

import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/**
 * Lends a stream to a library that reports a failed read and a damaged file in the same way. It remembers the failure,
 * so that the two can be told apart. Closing it leaves the stream open.
 */
public class WatchedStream extends InputStream {
    private final InputStream in;
    private long count;
    private @Nullable IOException failure;

    public WatchedStream(InputStream in) {
        this.in = in;
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] into, int from, int length) throws IOException {
        try {
            int read = in.read(into, from, length);
            count += Math.max(0, read);
            return read;
        } catch (IOException e) {
            failure = e;
            throw e;
        }
    }

    /** Returns the number of bytes that have been read. */
    public long count() {
        return count;
    }

    /** Throws the exception of the read that failed, if one has. */
    public void rethrowFailure() throws IOException {
        if (failure != null) {
            throw failure;
        }
    }
}
