package dev.millrace.simulator.machine;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** The content of a file. Zeros at its end take no memory, since channels reserve space with them. */
final class Bytes {
    private static final byte[] ZEROS = new byte[8192];

    private byte[] data = new byte[0];
    private int length;

    int length() {
        return length;
    }

    /** Takes bytes from a buffer, and returns them without the zeros at their end. */
    static byte[] takeTrimmed(ByteBuffer source, int count) {
        int from = source.position();
        int kept = count;
        while (kept >= ZEROS.length
                && source.slice(from + kept - ZEROS.length, ZEROS.length).equals(ByteBuffer.wrap(ZEROS))) {
            kept -= ZEROS.length;
        }
        byte[] bytes = new byte[kept];
        source.get(bytes).position(from + count);
        return bytes;
    }

    /** Writes {@code count} bytes, of which those beyond the array are zeros. */
    void write(int position, byte[] bytes, int count) {
        int given = Math.min(count, bytes.length);
        if (given > 0) {
            if (position + given > data.length) {
                data = Arrays.copyOf(data, Math.max(position + given, 2 * data.length));
            }
            System.arraycopy(bytes, 0, data, position, given);
        }
        clear(position + given, position + count);
        length = Math.max(length, position + count);
    }

    void setLength(int newLength) {
        clear(newLength, length);
        length = newLength;
    }

    /** Returns up to {@code count} bytes from a position that is within the file. */
    byte[] read(int position, int count) {
        int available = Math.min(count, length - position);
        return position >= data.length ? new byte[available] : Arrays.copyOfRange(data, position, position + available);
    }

    Bytes copy() {
        Bytes copy = new Bytes();
        copy.data = data.clone();
        copy.length = length;
        return copy;
    }

    private void clear(int from, int to) {
        if (from < Math.min(to, data.length)) {
            Arrays.fill(data, from, Math.min(to, data.length), (byte) 0);
        }
    }
}
