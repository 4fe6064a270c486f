package dev.millrace.records.text;

import dev.millrace.api.page.Bytes;
import java.util.Arrays;

/** Numbers distinct byte strings in the order in which they are added. Any threads may call {@link #find} while none adds. */
public final class ByteDictionary {
    public static final int ABSENT = -1;

    private static final long MULTIPLIER = 0x9e3779b97f4a7c15L;

    /** Differs between runs, so that no input can be made to collide. The numbers do not depend on it. */
    private static final long SEED = System.nanoTime() * MULTIPLIER;

    private final Bytes values = new Bytes(0);
    private int[] starts = new int[4];

    /** A table with linear probing. Each used slot has a hash in its high half, and a number plus 1 in its low half. */
    private long[] slots = new long[8];

    private int size;

    public int size() {
        return size;
    }

    /** Returns the buffer that holds all strings, one after another. */
    public byte[] data() {
        return values.data();
    }

    /** Returns the index of a string in {@link #data}. {@code start(size())} is the end of the last one. */
    public int start(int number) {
        return starts[number];
    }

    /** Returns about how many bytes of heap it takes. */
    public long weight() {
        return values.data().length + (long) starts.length * Integer.BYTES + (long) slots.length * Long.BYTES;
    }

    /** Returns the number of a string, or {@link #ABSENT}. */
    public int find(byte[] data, int from, int to) {
        return (int) slots[slotOf(hash(data, from, to), data, from, to)] - 1;
    }

    /** Returns the number of a string, which is {@code size() - 1} if it was new. */
    public int add(byte[] data, int from, int to) {
        int hash = hash(data, from, to);
        int slot = slotOf(hash, data, from, to);
        return slots[slot] != 0 ? (int) slots[slot] - 1 : insert(slot, hash, data, from, to);
    }

    private int slotOf(int hash, byte[] data, int from, int to) {
        int mask = slots.length - 1;
        for (int slot = hash & mask; ; slot = (slot + 1) & mask) {
            long entry = slots[slot];
            if (entry == 0 || ((int) (entry >> Integer.SIZE) == hash && holds((int) entry - 1, data, from, to))) {
                return slot;
            }
        }
    }

    private boolean holds(int number, byte[] data, int from, int to) {
        return starts[number + 1] - starts[number] == to - from
                && ByteSearch.equal(values.data(), starts[number], data, from, to - from);
    }

    private int insert(int slot, int hash, byte[] data, int from, int to) {
        values.write(data, from, to - from);
        slots[slot] = (long) hash << Integer.SIZE | ++size;
        if (size == starts.length) {
            starts = Arrays.copyOf(starts, size * 2);
        }
        starts[size] = values.size();
        if (size * 2 > slots.length) {
            long[] old = slots;
            slots = new long[old.length * 2];
            for (long entry : old) {
                int free = (int) (entry >> Integer.SIZE) & (slots.length - 1);
                while (entry != 0 && slots[free] != 0) {
                    free = (free + 1) & (slots.length - 1);
                }
                slots[free] |= entry;
            }
        }
        return size - 1;
    }

    private static int hash(byte[] data, int from, int to) {
        long hash = SEED + to - from;
        long last = 0;
        if (to - from >= Long.BYTES) {
            for (int at = from; at < to - Long.BYTES; at += Long.BYTES) {
                hash = Long.rotateLeft((hash ^ ByteSearch.word(data, at)) * MULTIPLIER, 29);
            }
            last = ByteSearch.word(data, to - Long.BYTES);
        } else {
            for (int at = from; at < to; at++) {
                last = last << Byte.SIZE | (data[at] & 0xff);
            }
        }
        hash = (hash ^ last) * MULTIPLIER;
        return (int) (((hash ^ (hash >>> Integer.SIZE)) * MULTIPLIER) >>> Integer.SIZE);
    }
}
