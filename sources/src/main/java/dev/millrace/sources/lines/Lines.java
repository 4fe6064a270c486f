package dev.millrace.sources.lines;

import dev.millrace.api.Batch;
import dev.millrace.api.HeaderValues;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The whole lines at the start of a buffer, found eight bytes at a time and turned into a batch in place. */
public final class Lines {
    /** The longest line that a file or a command may give as one event. */
    public static final int MAX_LENGTH = 16 << 20;

    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long LINE_FEEDS = 0x0a0a0a0a0a0a0a0aL;
    private static final long LOW_BITS = 0x7f7f7f7f7f7f7f7fL;
    private static final int TYPICAL_LINE = 128;

    private final byte[] data;
    private int[] starts;
    private int count;

    /** Where each line began before it was converted from another charset, or null if it was not. */
    private int @Nullable [] origins;

    /** Takes over the buffer, and finds the lines in {@code [from, to)}. */
    public Lines(byte[] data, int from, int to) {
        this.data = data;
        starts = new int[(to - from) / TYPICAL_LINE + 2];
        starts[0] = from;
        for (int end; (end = indexOfLineFeed(data, starts[count], to)) >= 0; ) {
            if (++count == starts.length) {
                starts = Arrays.copyOf(starts, count * 2);
            }
            starts[count] = end + 1;
        }
    }

    /**
     * Takes over a buffer of lines that were converted from another charset.
     *
     * @param origins where each line began in the original bytes, and then where the last one ended. {@link #offsets} and
     *     {@link #end} count those bytes.
     */
    public static Lines converted(byte[] data, int length, int[] origins) {
        Lines lines = new Lines(data, 0, length);
        lines.origins = origins;
        return lines;
    }

    /** The first line feed in {@code [from, to)}, or -1. */
    public static int indexOfLineFeed(byte[] data, int from, int to) {
        int at = from;
        for (; at <= to - Long.BYTES; at += Long.BYTES) {
            long word = (long) WORDS.get(data, at) ^ LINE_FEEDS;
            long zeroBytes = ~(((word & LOW_BITS) + LOW_BITS) | word | LOW_BITS);
            if (zeroBytes != 0) {
                return at + Long.numberOfTrailingZeros(zeroBytes) / Byte.SIZE;
            }
        }
        for (; at < to; at++) {
            if (data[at] == '\n') {
                return at;
            }
        }
        return -1;
    }

    /** Returns the index after the last line feed in {@code [from, to)}, or {@code from} if there is none. */
    public static int endOfLastLine(byte[] data, int from, int to) {
        int end = to;
        while (end > from && data[end - 1] != '\n') {
            end--;
        }
        return end;
    }

    /** The length of a UTF-8 byte order mark at the start of a buffer, or 0. */
    public static int byteOrderMark(byte[] data, int length) {
        return length >= 3 && data[0] == (byte) 0xef && data[1] == (byte) 0xbb && data[2] == (byte) 0xbf ? 3 : 0;
    }

    public int count() {
        return count;
    }

    /** Keeps only the first lines. The others become part of the unfinished rest. */
    public void keepFirst(int lines) {
        count = lines;
    }

    /** Joins lines into events, each of which begins at one of the given lines. Call {@link #offsets} and {@link #end} first. */
    public Lines joinedAt(int[] firstLines) {
        int end = starts[count];
        for (int i = 0; i < firstLines.length; i++) {
            starts[i] = starts[firstLines[i]];
        }
        count = firstLines.length;
        starts[count] = end;
        return this;
    }

    /** Where the unfinished rest begins. */
    public int end() {
        return origin(count);
    }

    private int origin(int line) {
        return origins == null ? starts[line] : origins[line];
    }

    /** Where each line begins, counted from {@code base}. */
    public HeaderValues offsets(long base) {
        long[] offsets = new long[count];
        for (int i = 0; i < count; i++) {
            offsets[i] = base + origin(i);
        }
        return HeaderValues.ofNumbers(offsets);
    }

    /**
     * Removes a carriage return before each line feed. This moves the lines, so call {@link #offsets} and {@link #end}
     * first.
     */
    public void dropCarriageReturns() {
        int removed = 0;
        for (int i = 0; i < count; i++) {
            int start = starts[i] + removed;
            int length = starts[i + 1] - start - 1;
            boolean hasReturn = length > 0 && data[start + length - 1] == '\r';
            if (hasReturn || removed > 0) {
                int kept = hasReturn ? length - 1 : length;
                System.arraycopy(data, start, data, starts[i], kept);
                data[starts[i] + kept] = '\n';
                removed += length - kept;
                starts[i + 1] -= removed;
            }
        }
    }

    public Batch toBatch(long arrival) {
        return Batch.wrap(data, starts, count, arrival);
    }
}
