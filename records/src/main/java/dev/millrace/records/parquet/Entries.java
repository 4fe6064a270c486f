package dev.millrace.records.parquet;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.page.Bytes;
import dev.millrace.api.page.Cells;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The entries of one leaf for some whole rows, ready to be encoded. Not thread-safe. */
final class Entries {
    private final Leaf leaf;

    /** A leaf without nulls and lists keeps no levels. */
    private int @Nullable [] definitions;

    private int[] repetitions = {};
    private int size;
    private long[] words;
    private int values;
    private Bytes bytes = new Bytes(0);

    private Entries(Leaf leaf, long[] words) {
        this.leaf = leaf;
        this.words = words;
    }

    /** Converts a column that is not nested. Words and texts that are stored as they are held are not copied. */
    static Entries ofColumn(Leaf leaf, Cells cells, int rows) {
        boolean hasNulls = cells.hasNulls(rows);
        boolean isVerbatim = leaf.scalar().isVerbatim();
        Entries entries = new Entries(leaf, isVerbatim && !hasNulls ? cells.words() : new long[rows]);
        entries.size = rows;
        entries.values = rows;
        if (hasNulls) {
            entries.takePresent(cells);
        }
        if (isVerbatim) {
            entries.bytes = cells.texts();
        } else {
            entries.convert(cells);
        }
        return entries;
    }

    private void takePresent(Cells cells) {
        int[] levels = new int[size];
        long[] all = cells.words();
        int count = 0;
        for (int row = 0; row < size; row++) {
            levels[row] = cells.isNull(row) ? 0 : 1;
            words[count] = all[row];
            count += levels[row];
        }
        definitions = levels;
        values = count;
    }

    private void convert(Cells cells) {
        for (int row = 0, value = 0; row < size; row++) {
            if (!cells.isNull(row)) {
                words[value++] = toWord(cells, row);
            }
        }
    }

    /** Begins the entries of a leaf inside a nested column. */
    static Entries ofNested(Leaf leaf) {
        Entries entries = new Entries(leaf, new long[0]);
        entries.definitions = new int[0];
        return entries;
    }

    /** Adds an entry without a value to a nested leaf. */
    void add(int repetition, int definition) {
        if (size == repetitions.length) {
            repetitions = Arrays.copyOf(repetitions, size * 2 + 1);
            definitions = Arrays.copyOf(requireNonNull(definitions), repetitions.length);
            words = Arrays.copyOf(words, repetitions.length);
        }
        repetitions[size] = repetition;
        requireNonNull(definitions)[size++] = definition;
    }

    /** Adds an entry with the value in row 0 of some cells to a nested leaf. */
    void add(int repetition, Cells cell) {
        add(repetition, leaf.maxDefinition());
        words[values++] = toWord(cell, 0);
    }

    private long toWord(Cells cells, int row) {
        return leaf.holdsBytes() ? appendBytes(cells, row) : leaf.scalar().toNumber(cells, row);
    }

    private long appendBytes(Cells cells, int row) {
        int start = bytes.size();
        leaf.scalar().toBytes(cells, row, bytes);
        int length = bytes.size() - start;
        int padding = leaf.width() - length;
        if (padding > 0) {
            // A decimal is widened by repeating its sign.
            bytes.extend(padding);
            byte[] data = bytes.data();
            System.arraycopy(data, start, data, start + padding, length);
            Arrays.fill(data, start, start + padding, (byte) (data[start + padding] < 0 ? -1 : 0));
        }
        return Leaf.word(start, bytes.size() - start);
    }

    /** Returns the number of entries. */
    int size() {
        return size;
    }

    /** Returns the definition levels, or null if every entry has a value. */
    int @Nullable [] definitions() {
        return definitions;
    }

    int[] repetitions() {
        return repetitions;
    }

    /** Returns the number of {@link #words}. */
    int values() {
        return values;
    }

    long[] words() {
        return words;
    }

    /** Returns the bytes that the words point into. */
    byte[] data() {
        return bytes.data();
    }
}
