package dev.millrace.api.page;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;

/** A growable byte buffer that exposes its array. Not thread-safe. */
public final class Bytes extends OutputStream {
    private static final int MAX_KEPT = 1 << 20;

    private byte[] data;
    private int size;

    public Bytes(int capacity) {
        data = new byte[capacity];
    }

    /**
     * Encodes a text as UTF-8.
     *
     * @throws BadValue if it has half of a surrogate pair
     */
    public static byte[] utf8(String text) {
        for (int at = 0; at < text.length(); at++) {
            if (Character.isSurrogate(text.charAt(at)) && Character.isBmpCodePoint(text.codePointAt(at++))) {
                throw BadValue.of(text, "has half of a surrogate pair, which is no character");
            }
        }
        return text.getBytes(UTF_8);
    }

    /** Returns the backing array, which the next write may replace. */
    public byte[] data() {
        return data;
    }

    public int size() {
        return size;
    }

    public void truncate(int newSize) {
        size = newSize;
    }

    /** Empties the buffer, and frees its memory if one large value has made it grow. */
    public void reset() {
        size = 0;
        data = data.length > MAX_KEPT ? new byte[0] : data;
    }

    /** Removes the bytes {@code [from, to)}, and moves the later ones down. */
    public void remove(int from, int to) {
        System.arraycopy(data, to, data, from, size - to);
        size -= to - from;
    }

    /** Appends room for {@code length} bytes, which the caller must fill, and returns the index of the first. */
    public int extend(int length) {
        int at = size;
        size = Math.addExact(at, length);
        if (size > data.length) {
            grow();
        }
        return at;
    }

    /** Makes room for that many more bytes, so that writing them will not copy the buffer. */
    public void reserve(int length) {
        truncate(extend(length));
    }

    private void grow() {
        data = Arrays.copyOf(data, Math.max(size, data.length + (data.length >> 1) + Long.SIZE));
    }

    @Override
    public void write(int value) {
        int at = extend(1);
        data[at] = (byte) value;
    }

    @Override
    public void write(byte[] bytes) {
        write(bytes, 0, bytes.length);
    }

    @Override
    public void write(byte[] bytes, int from, int length) {
        int at = extend(length);
        System.arraycopy(bytes, from, data, at, length);
    }

    /** Writes UTF-8. */
    public void write(String text) {
        write(text.getBytes(UTF_8));
    }

    public void writeTo(OutputStream out) throws IOException {
        out.write(data, 0, size);
    }

    public byte[] toArray() {
        return Arrays.copyOf(data, size);
    }

    @Override
    public String toString() {
        return new String(data, 0, size, UTF_8);
    }
}
