package dev.millrace.records.parquet;

import dev.millrace.api.page.Bytes;
import java.util.Arrays;
import org.apache.parquet.format.Encoding;
import org.jspecify.annotations.Nullable;

/**
 * Encodes the values of one column chunk, a page at a time, and tracks their bounds. It begins with a dictionary, and goes on
 * without one once that is too large or saves nothing. Not thread-safe.
 */
abstract class ValueEncoder {
    private static final int MAX_DICTIONARY_BYTES = 1 << 20;

    /** Nearly all of this many first values differ only if there are too many kinds for a dictionary to pay. */
    private static final int SAMPLE = 2048;

    private static final int MAX_REPEATS_IN_SAMPLE = SAMPLE / 64;

    private final Bytes plain = new Bytes(0);
    private int[] indexes = {};
    private int indexCount;

    /** The size that the indexed values of the open page would have in the plain encoding. */
    private long unindexedBytes;

    private boolean usesDictionary = true;

    /** The number of entries in the dictionary that finished pages need. */
    private int neededEntries;

    /** Sets the dictionary index of each value, from {@code at} on, and returns the values' plain size. */
    abstract long index(Entries entries, int[] into, int at);

    abstract void writePlain(Entries entries, Bytes out);

    /** Writes one entry of the dictionary in the plain encoding. */
    abstract void writeEntry(int index, Bytes out);

    abstract int dictionarySize();

    /** Returns the plain size of the dictionary. */
    abstract long dictionaryBytes();

    abstract long dictionaryWeight();

    abstract void dropDictionary();

    /** Returns the bounds of the open page and forgets them. They are null if it has no values, or they cannot be given. */
    abstract @Nullable Bounds takeBounds();

    /** Compares two bounds in the order of the leaf's type. */
    abstract int compare(byte[] one, byte[] other);

    /** Whether the dictionary was given up before any page used it. */
    final boolean isAllPlain() {
        return !usesDictionary && neededEntries == 0;
    }

    /** Whether the values could suit a dictionary at all. */
    boolean mayIndex(Entries entries) {
        return true;
    }

    final void add(Entries entries) {
        if (usesDictionary && !mayIndex(entries)) {
            abandonDictionary();
        }
        if (!usesDictionary) {
            writePlain(entries, plain);
            return;
        }
        if (indexCount + entries.values() > indexes.length) {
            indexes = Arrays.copyOf(indexes, Math.max(indexes.length * 2, indexCount + entries.values()));
        }
        unindexedBytes += index(entries, indexes, indexCount);
        indexCount += entries.values();
        boolean isHopeless =
                neededEntries == 0 && indexCount >= SAMPLE && indexCount - dictionarySize() < MAX_REPEATS_IN_SAMPLE;
        if (isHopeless || dictionaryBytes() > MAX_DICTIONARY_BYTES) {
            abandonDictionary();
        }
    }

    /** Goes on without a dictionary. */
    final void abandonDictionary() {
        for (int i = 0; i < indexCount; i++) {
            writeEntry(indexes[i], plain);
        }
        usesDictionary = false;
        indexes = new int[0];
        indexCount = 0;
        unindexedBytes = 0;
        if (neededEntries == 0) {
            dropDictionary();
        }
    }

    /** Returns about how many bytes the values of the open page take before compression. */
    final long pageBytes() {
        return plain.size() + (long) indexCount * RleEncoder.bitWidth(dictionarySize()) / Byte.SIZE;
    }

    /** Returns about how many bytes of heap it takes. */
    final long weight() {
        return plain.data().length + (long) indexes.length * Integer.BYTES + dictionaryWeight();
    }

    /** Appends the values of the open page, and returns their encoding. */
    Encoding endPage(Bytes out) {
        if (usesDictionary
                && neededEntries == 0
                && indexCount > 0
                && dictionaryBytes() + pageBytes() >= unindexedBytes) {
            abandonDictionary();
        }
        if (indexCount == 0) {
            out.write(plain.data(), 0, plain.size());
            plain.reset();
            return Encoding.PLAIN;
        }
        int bitWidth = RleEncoder.bitWidth(dictionarySize() - 1);
        out.write(bitWidth);
        RleEncoder.write(indexes, indexCount, bitWidth, out);
        neededEntries = dictionarySize();
        indexCount = 0;
        unindexedBytes = 0;
        return Encoding.PLAIN_DICTIONARY;
    }

    /** Appends the dictionary that the finished pages need, and returns the number of its entries. */
    final int writeDictionary(Bytes out) {
        for (int index = 0; index < neededEntries; index++) {
            writeEntry(index, out);
        }
        return neededEntries;
    }
}
