package dev.millrace.records.text;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Searches byte arrays. The long scans test eight bytes at a time, in one 64-bit word. */
public final class ByteSearch {
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long ONES = 0x0101010101010101L;
    private static final long LOW_BITS = 0x7f7f7f7f7f7f7f7fL;

    private ByteSearch() {}

    /** Reads eight bytes as a little-endian number. */
    public static long word(byte[] data, int at) {
        return (long) WORDS.get(data, at);
    }

    /** Returns the index of the first quote, backslash or control character in {@code [from, to)}, or {@code to}. */
    public static int findJsonSpecial(byte[] data, int from, int to) {
        int at = from;
        for (; at <= to - Long.BYTES; at += Long.BYTES) {
            long word = word(data, at);
            // A subtraction borrows from a byte that is too small. That can mark later bytes wrongly, but not earlier
            // ones.
            long found = (((word ^ ONES * '"') - ONES) | ((word ^ ONES * '\\') - ONES) | (word - ONES * ' '))
                    & ~word
                    & ~LOW_BITS;
            if (found != 0) {
                return at + (Long.numberOfTrailingZeros(found) >>> 3);
            }
        }
        while (at < to && data[at] != '"' && data[at] != '\\' && (data[at] & 0xff) >= ' ') {
            at++;
        }
        return at;
    }

    /** Returns the first index of a byte in {@code [from, to)}, or {@code to}. */
    public static int find(byte[] data, int from, int to, byte wanted) {
        int at = from;
        for (; at <= to - Long.BYTES; at += Long.BYTES) {
            long found = matches(word(data, at), wanted);
            if (found != 0) {
                return at + (Long.numberOfTrailingZeros(found) >>> 3);
            }
        }
        while (at < to && data[at] != wanted) {
            at++;
        }
        return at;
    }

    /** Returns the first index of any of three bytes in {@code [from, to)}, or {@code to}. */
    public static int find(byte[] data, int from, int to, byte a, byte b, byte c) {
        int at = from;
        for (; at <= to - Long.BYTES; at += Long.BYTES) {
            long word = (long) WORDS.get(data, at);
            long found = matches(word, a) | matches(word, b) | matches(word, c);
            if (found != 0) {
                return at + Long.numberOfTrailingZeros(found) / Byte.SIZE;
            }
        }
        while (at < to && data[at] != a && data[at] != b && data[at] != c) {
            at++;
        }
        return at;
    }

    public static int count(byte[] data, int from, int to, byte wanted) {
        int count = 0;
        int at = from;
        for (; at <= to - Long.BYTES; at += Long.BYTES) {
            count += Long.bitCount(matches((long) WORDS.get(data, at), wanted));
        }
        for (; at < to; at++) {
            count += data[at] == wanted ? 1 : 0;
        }
        return count;
    }

    /** Returns the index of the first byte in {@code [from, to)} that is not ASCII, or {@code to}. */
    public static int skipAscii(byte[] data, int from, int to) {
        int at = from;
        while (at <= to - Long.BYTES && ((long) WORDS.get(data, at) & ~LOW_BITS) == 0) {
            at += Long.BYTES;
        }
        while (at < to && data[at] >= 0) {
            at++;
        }
        return at;
    }

    /** Returns the index of the first CR or LF in {@code [from, to)}, or {@code to}. */
    public static int findLineEnd(byte[] data, int from, int to) {
        return find(data, from, to, (byte) '\n', (byte) '\r', (byte) '\r');
    }

    /** Returns the index of the first byte in {@code [from, to)} that is not a space, or {@code to}. */
    public static int skipSpaces(byte[] data, int from, int to) {
        int at = from;
        while (at < to && data[at] == ' ') {
            at++;
        }
        return at;
    }

    /** Returns where {@code [from, to)} ends without its trailing spaces. */
    public static int trimEnd(byte[] data, int from, int to) {
        int end = to;
        while (end > from && data[end - 1] == ' ') {
            end--;
        }
        return end;
    }

    /** Compares two ranges of the same length. For the short ones in rows it is quicker than {@link Arrays#equals}. */
    public static boolean equal(byte[] one, int oneFrom, byte[] other, int otherFrom, int length) {
        long difference = 0;
        if (length >= Long.BYTES) {
            int last = length - Long.BYTES;
            for (int i = 0; i < last; i += Long.BYTES) {
                difference |= word(one, oneFrom + i) ^ word(other, otherFrom + i);
            }
            return (difference | (word(one, oneFrom + last) ^ word(other, otherFrom + last))) == 0;
        }
        for (int i = 0; i < length; i++) {
            difference |= one[oneFrom + i] ^ other[otherFrom + i];
        }
        return difference == 0;
    }

    /** Compares two ranges as unsigned bytes. For the short ones in rows it is quicker than {@link Arrays#compareUnsigned}. */
    public static int compare(byte[] one, int oneFrom, int oneTo, byte[] other, int otherFrom, int otherTo) {
        int length = Math.min(oneTo - oneFrom, otherTo - otherFrom);
        int i = 0;
        for (; i <= length - Long.BYTES; i += Long.BYTES) {
            long first = word(one, oneFrom + i);
            long second = word(other, otherFrom + i);
            if (first != second) {
                return Long.compareUnsigned(Long.reverseBytes(first), Long.reverseBytes(second));
            }
        }
        for (; i < length; i++) {
            if (one[oneFrom + i] != other[otherFrom + i]) {
                return Byte.compareUnsigned(one[oneFrom + i], other[otherFrom + i]);
            }
        }
        return (oneTo - oneFrom) - (otherTo - otherFrom);
    }

    public static boolean startsWith(byte[] data, int from, int to, byte[] prefix) {
        if (to - from < prefix.length) {
            return false;
        }
        for (int i = 0; i < prefix.length; i++) {
            if (data[from + i] != prefix[i]) {
                return false;
            }
        }
        return true;
    }

    /** Returns a word with the high bit set in each byte that equals the wanted one. */
    public static long matches(long word, byte wanted) {
        long difference = word ^ (ONES * (wanted & 0xff));
        return ~(((difference & LOW_BITS) + LOW_BITS) | difference | LOW_BITS);
    }

    /** Works like {@link #matches}, for the bytes from 0 up to an ASCII one. */
    public static long matchesBelow(long word, byte bound) {
        return ~(((word & LOW_BITS) + ONES * (0x80 - bound)) | word | LOW_BITS);
    }
}
