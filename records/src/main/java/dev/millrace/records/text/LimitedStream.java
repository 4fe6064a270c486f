package dev.millrace.records.text;

import java.io.IOException;
import java.io.InputStream;

/** The next bytes of another stream, up to a limit. Closing it leaves that stream open. */
public final class LimitedStream extends InputStream {
    private final InputStream in;
    private long left;

    public LimitedStream(InputStream in, long limit) {
        this.in = in;
        left = limit;
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] into, int from, int length) throws IOException {
        if (length == 0) {
            return 0;
        }
        int count = left == 0 ? -1 : in.read(into, from, (int) Math.min(length, left));
        left -= Math.max(0, count);
        return count;
    }
}
