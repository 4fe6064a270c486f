package dev.millrace.tables;

import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;

/** Holds the bytes of a file until its own thread writes them. It keeps each write apart, so it never copies to grow. */
final class Spool extends OutputStream {
    private final Deque<byte[]> pieces = new ArrayDeque<>();
    private long size;
    private long total;

    @Override
    public void write(int value) {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int from, int length) {
        pieces.add(Arrays.copyOfRange(bytes, from, from + length));
        size += length;
        total += length;
    }

    /** Returns the number of bytes that it holds. */
    long size() {
        return size;
    }

    /** Returns the number of bytes that were ever written to it. */
    long total() {
        return total;
    }

    void drainTo(OutputStream out) throws IOException {
        for (byte[] piece; (piece = pieces.pollFirst()) != null; size -= piece.length) {
            out.write(piece);
        }
    }
}
