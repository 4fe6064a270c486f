package dev.millrace.records.parquet;

import java.util.Arrays;

/** Numbers distinct longs in the order in which they are added. Not thread-safe. */
final class LongDictionary {
    /** Is odd, and differs between runs so that no input can be made to collide. The numbers do not depend on it. */
    private static final long MULTIPLIER = System.nanoTime() * 0x9e3779b97f4a7c15L | 1;

    private long[] values = new long[4];

    /** A table with linear probing, which is at most half full. Each used slot has a number plus 1. */
    private int[] slots = new int[8];

    private int size;

    int size() {
        return size;
    }

    long get(int number) {
        return values[number];
    }

    /** Returns about how many bytes of heap it takes. */
    long weight() {
        return (long) values.length * Long.BYTES + (long) slots.length * Integer.BYTES;
    }

    /** Returns the number of a value. */
    int add(long value) {
        int slot = slotOf(value);
        return slots[slot] != 0 ? slots[slot] - 1 : insert(value);
    }

    private int slotOf(long value) {
        long mixed = value * MULTIPLIER;
        int mask = slots.length - 1;
        int slot = (int) (((mixed ^ (mixed >>> Integer.SIZE)) * MULTIPLIER) >>> Integer.SIZE) & mask;
        while (slots[slot] != 0 && values[slots[slot] - 1] != value) {
            slot = (slot + 1) & mask;
        }
        return slot;
    }

    private int insert(long value) {
        if (size == values.length) {
            values = Arrays.copyOf(values, size * 2);
            slots = new int[values.length * 2];
            for (int number = 0; number < size; number++) {
                slots[slotOf(values[number])] = number + 1;
            }
        }
        slots[slotOf(value)] = size + 1;
        values[size] = value;
        return size++;
    }
}
