package dev.millrace.records.parquet;

import dev.millrace.records.text.ByteSearch;
import java.util.Arrays;

/** Reads what {@link RleEncoder} writes. Its array must have {@link #PADDING} bytes after the encoded ones. */
final class RleDecoder {
    /** Packed values are read a whole word at a time. */
    static final int PADDING = Long.BYTES;

    private final byte[] data;
    private final int end;
    private final int bitWidth;
    private int at;

    /** The number of values that are left in the current run. */
    private int left;

    private int repeated;

    /** The index of the next packed bit, or -1 in a repeated run. */
    private long bit = -1;

    RleDecoder(byte[] data, int from, int to, int bitWidth) {
        if (bitWidth < 0 || bitWidth > Integer.SIZE || to < from) {
            throw new IllegalArgumentException("a page has a wrong header");
        }
        this.data = data;
        this.bitWidth = bitWidth;
        at = from;
        end = to;
    }

    /** Returns a decoder of values that are packed without a header, as plain booleans are. */
    static RleDecoder ofPacked(byte[] data, int from, int to) {
        RleDecoder decoder = new RleDecoder(data, from, to, 1);
        decoder.beginPacked(to - from);
        return decoder;
    }

    void read(int[] into, int count) {
        for (int done = 0, step; done < count; done += step) {
            while (left == 0) {
                beginRun();
            }
            step = Math.min(left, count - done);
            if (bit < 0) {
                Arrays.fill(into, done, done + step, repeated);
            } else {
                unpack(into, done, done + step);
            }
            left -= step;
        }
    }

    /** Works like {@link #read}, and returns true if it sees at little cost that all the values are the given one. */
    boolean readIsRun(int[] into, int count, int value) {
        while (left == 0) {
            beginRun();
        }
        boolean isRun = bit < 0 && repeated == value && left >= count;
        read(into, count);
        return isRun;
    }

    private void unpack(int[] into, int from, int to) {
        long mask = (1L << bitWidth) - 1;
        long next = bit;
        for (int i = from; i < to; i++, next += bitWidth) {
            into[i] = (int) (ByteSearch.word(data, (int) (next >>> 3)) >>> (next & 7) & mask);
        }
        bit = next;
    }

    private void beginRun() {
        int header = 0;
        for (int shift = 0, next = 0x80; next >= 0x80; shift += 7) {
            next = nextByte();
            header |= (next & 0x7f) << shift;
        }
        if ((header & 1) == 1) {
            beginPacked(header >>> 1);
            return;
        }
        left = header >>> 1;
        bit = -1;
        repeated = 0;
        for (int shift = 0; shift < bitWidth; shift += Byte.SIZE) {
            repeated |= nextByte() << shift;
        }
    }

    /** Some writers leave out the padding of the last group. */
    private void beginPacked(long groups) {
        long bytes = Math.min(groups * bitWidth, end - at);
        left = (int)
                Math.min(Integer.MAX_VALUE, bitWidth == 0 ? groups * RleEncoder.GROUP : bytes * Byte.SIZE / bitWidth);
        bit = (long) at * Byte.SIZE;
        at += (int) bytes;
    }

    private int nextByte() {
        if (at >= end) {
            throw new IllegalArgumentException("a page has fewer values than it claims");
        }
        return data[at++] & 0xff;
    }
}
