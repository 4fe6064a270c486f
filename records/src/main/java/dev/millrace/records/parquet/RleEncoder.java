package dev.millrace.records.parquet;

import dev.millrace.api.page.Bytes;
import java.util.Arrays;

/** Writes levels and dictionary indexes in Parquet's mix of repeated and bit-packed runs. */
final class RleEncoder {
    /** Values are packed in groups of this many. */
    static final int GROUP = 8;

    private RleEncoder() {}

    /** Returns the number of bits that the values from 0 to a maximum need. */
    static int bitWidth(int max) {
        return Integer.SIZE - Integer.numberOfLeadingZeros(max);
    }

    static void write(int[] values, int count, int bitWidth, Bytes out) {
        int packedFrom = 0;
        for (int at = 0; at < count; ) {
            int end = at + 1;
            while (end < count && values[end] == values[at]) {
                end++;
            }
            if (end - at < GROUP) {
                at += GROUP;
                continue;
            }
            writePacked(values, packedFrom, at, bitWidth, out);
            writeRun(values[at], end - at, bitWidth, out);
            at = end;
            packedFrom = end;
        }
        writePacked(values, packedFrom, count, bitWidth, out);
    }

    static void writeRun(int value, int count, int bitWidth, Bytes out) {
        writeVarint(count << 1, out);
        LittleEndian.write(value, (bitWidth + Byte.SIZE - 1) / Byte.SIZE, out);
    }

    private static void writePacked(int[] values, int from, int to, int bitWidth, Bytes out) {
        int groups = (to - from + GROUP - 1) / GROUP;
        if (groups > 0) {
            writeVarint(groups << 1 | 1, out);
            pack(values, from, to, bitWidth, out);
        }
    }

    /** Packs values, lowest bit first, and pads them to whole groups. */
    static void pack(int[] values, int from, int to, int bitWidth, Bytes out) {
        int length = (to - from + GROUP - 1) / GROUP * bitWidth;
        int at = out.extend(length + Long.BYTES);
        int end = at + length;
        byte[] data = out.data();
        long bits = 0;
        int held = 0;
        for (int i = from; i < to; i++) {
            bits |= (long) values[i] << held;
            held += bitWidth;
            if (held >= Integer.SIZE) {
                LittleEndian.putInt(data, at, (int) bits);
                at += Integer.BYTES;
                bits >>>= Integer.SIZE;
                held -= Integer.SIZE;
            }
        }
        Arrays.fill(data, at, end, (byte) 0);
        LittleEndian.putInt(data, at, (int) bits);
        out.truncate(end);
    }

    private static void writeVarint(int value, Bytes out) {
        int rest = value;
        for (; rest >>> 7 != 0; rest >>>= 7) {
            out.write(rest | 0x80);
        }
        out.write(rest);
    }
}
