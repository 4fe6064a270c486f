package dev.millrace.records.parquet;

import dev.millrace.api.page.Bytes;
import dev.millrace.records.text.ByteSearch;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/** Encodes booleans, integers and floating-point numbers. */
final class NumberEncoder extends ValueEncoder {
    private final Leaf leaf;
    private final int width;

    /** The bits to invert in a negative floating-point number, so that all such numbers sort as integers. */
    private final long magnitudeBits;

    private LongDictionary dictionary = new LongDictionary();
    private long least = Long.MAX_VALUE;
    private long greatest = Long.MIN_VALUE;

    NumberEncoder(Leaf leaf) {
        this.leaf = leaf;
        width = Math.max(1, leaf.width());
        magnitudeBits = leaf.is(Type.DOUBLE) ? Long.MAX_VALUE : leaf.is(Type.FLOAT) ? Integer.MAX_VALUE : 0;
    }

    @Override
    boolean mayIndex(Entries entries) {
        return !leaf.is(Type.BOOLEAN);
    }

    @Override
    long index(Entries entries, int[] into, int at) {
        track(entries);
        long[] words = entries.words();
        LongDictionary known = dictionary;
        for (int i = 0, count = entries.values(); i < count; i++) {
            into[at + i] = known.add(words[i]);
        }
        return (long) entries.values() * width;
    }

    /** A boolean takes a whole byte until its page ends. */
    @Override
    void writePlain(Entries entries, Bytes out) {
        track(entries);
        long[] words = entries.words();
        int at = out.extend(entries.values() * width + Long.BYTES);
        byte[] data = out.data();
        if (width == Long.BYTES) {
            ByteBuffer.wrap(data, at, entries.values() * width)
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .asLongBuffer()
                    .put(words, 0, entries.values());
        } else {
            for (int i = 0; i < entries.values(); i++) {
                LittleEndian.putLong(data, at + i * width, words[i]);
            }
        }
        out.truncate(at + entries.values() * width);
    }

    @Override
    Encoding endPage(Bytes out) {
        int start = out.size();
        Encoding encoding = super.endPage(out);
        if (leaf.is(Type.BOOLEAN)) {
            int[] flags = new int[out.size() - start];
            for (int i = 0; i < flags.length; i++) {
                flags[i] = out.data()[start + i];
            }
            out.truncate(start);
            RleEncoder.pack(flags, 0, flags.length, 1, out);
        }
        return encoding;
    }

    private void track(Entries entries) {
        long[] words = entries.words();
        long min = least;
        long max = greatest;
        for (int i = 0; i < entries.values(); i++) {
            long key = sortKey(words[i]);
            // A branch that is rarely taken is quicker here than Math.min, whose result the next turn must wait for.
            if (key < min || key > max) {
                min = Math.min(min, key);
                max = Math.max(max, key);
            }
        }
        least = min;
        greatest = max;
    }

    /** Converts a word to its sort key, and a sort key back to its word. */
    private long sortKey(long word) {
        return word ^ (word >> (Long.SIZE - 1) & magnitudeBits);
    }

    @Override
    @Nullable
    Bounds takeBounds() {
        long min = sortKey(least);
        long max = sortKey(greatest);
        boolean isEmpty = least > greatest;
        least = Long.MAX_VALUE;
        greatest = Long.MIN_VALUE;
        if (isEmpty || isNaN(min) || isNaN(max)) {
            return null;
        }
        // The specification wants -0.0 as a lower bound, and +0.0 as an upper one.
        long negativeZero = magnitudeBits == 0 ? 0 : ~magnitudeBits;
        return new Bounds(plain(min == 0 ? negativeZero : min), plain(max == negativeZero ? 0 : max));
    }

    private boolean isNaN(long word) {
        return leaf.is(Type.DOUBLE)
                ? Double.isNaN(Double.longBitsToDouble(word))
                : leaf.is(Type.FLOAT) && Float.isNaN(Float.intBitsToFloat((int) word));
    }

    private byte[] plain(long word) {
        Bytes out = new Bytes(width);
        LittleEndian.write(word, width, out);
        return out.data();
    }

    @Override
    int compare(byte[] one, byte[] other) {
        return Long.compare(sortKey(word(one)), sortKey(word(other)));
    }

    private long word(byte[] plain) {
        return width == Long.BYTES
                ? ByteSearch.word(plain, 0)
                : width == Integer.BYTES ? LittleEndian.getInt(plain, 0) : plain[0];
    }

    @Override
    void writeEntry(int index, Bytes out) {
        int at = out.extend(Long.BYTES);
        LittleEndian.putLong(out.data(), at, dictionary.get(index));
        out.truncate(at + width);
    }

    @Override
    int dictionarySize() {
        return dictionary.size();
    }

    @Override
    long dictionaryBytes() {
        return (long) dictionary.size() * width;
    }

    @Override
    long dictionaryWeight() {
        return dictionary.weight();
    }

    @Override
    void dropDictionary() {
        dictionary = new LongDictionary();
    }
}
