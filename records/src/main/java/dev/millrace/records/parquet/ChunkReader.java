package dev.millrace.records.parquet;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.Cells;
import dev.millrace.records.text.ByteSearch;
import dev.millrace.records.text.Utf8;
import dev.millrace.records.typed.Scalar;
import java.io.IOException;
import org.apache.parquet.format.ColumnMetaData;
import org.jspecify.annotations.Nullable;

/** Reads the entries of one leaf in one row group, either many rows at a time or entry by entry. Not thread-safe. */
final class ChunkReader {
    private static final int BATCH = 2048;

    /** A page of rows gets a copy of a dictionary up to this size, instead of a copy of each row's text. */
    private static final int MAX_SHARED_DICTIONARY = 64 << 10;

    private final Leaf leaf;
    private final PageReader pages;
    private final int[] repetitions;
    private final int[] definitions;
    private final long[] words;
    private final long averageBytes;
    private PageReader.@Nullable DataPage page;
    private long leftInChunk;
    private int leftInPage;

    /** The entries of the batch that has been decoded, of which some have been consumed. */
    private int size;

    private int entry;
    private int word;
    private byte[] data = {};

    /** Whether the batch's values are texts that are known to be valid. */
    private boolean isChecked;

    private boolean isDictionaryChecked;
    private boolean hasNulls;

    /** Whether the cells that are being filled begin with a copy of the dictionary, so that its words are theirs too. */
    private boolean sharesDictionary;

    ChunkReader(Leaf leaf, ParquetFile file, ColumnMetaData chunk, long rows, int bufferSize) {
        this.leaf = leaf;
        pages = new PageReader(leaf, file, chunk, bufferSize);
        leftInChunk = chunk.getNum_values();
        int batch = (int) Math.min(BATCH, leftInChunk);
        repetitions = new int[batch];
        definitions = new int[batch];
        words = new long[batch];
        averageBytes = (chunk.getTotal_uncompressed_size() + leftInChunk * Long.BYTES) / rows;
    }

    /** Estimates what a row takes once it is decoded. It reads the dictionary, whose values any row may repeat. */
    long bytesPerRow() throws IOException {
        hasNext();
        long longest = 0;
        isDictionaryChecked = leaf.scalar().kind() == Scalar.Kind.STRING;
        for (long value : leaf.holdsBytes() ? pages.dictionary() : new long[0]) {
            longest = Math.max(longest, Leaf.length(value));
            isDictionaryChecked &= Utf8.isValid(pages.dictionaryData(), Leaf.start(value), Leaf.end(value));
        }
        isDictionaryChecked &= pages.dictionary().length > 0;
        return averageBytes + longest;
    }

    /** Whether an entry is left. It must be called before the entry is looked at. */
    boolean hasNext() throws IOException {
        if (entry == size && leftInChunk > 0) {
            decodeBatch();
        }
        return entry < size;
    }

    private void decodeBatch() throws IOException {
        while (page == null || leftInPage == 0) {
            page = pages.next();
            leftInPage = page.entries();
        }
        size = (int) Math.min(Math.min(leftInPage, leftInChunk), words.length);
        if (page.repetitions() != null) {
            page.repetitions().read(repetitions, size);
        }
        int values = size;
        if (page.definitions() != null && !page.definitions().readIsRun(definitions, size, leaf.maxDefinition())) {
            for (int i = 0; i < size; i++) {
                values -= definitions[i] == leaf.maxDefinition() ? 0 : 1;
            }
        }
        data = page.values().read(words, values);
        hasNulls = values < size;
        isChecked = page.isIndexed() && isDictionaryChecked;
        leftInPage -= size;
        leftInChunk -= size;
        entry = 0;
        word = 0;
    }

    private void requireNext() throws IOException {
        if (!hasNext()) {
            throw new IOException("a column has fewer values than its row group has rows");
        }
    }

    /** Returns the repetition level of the next entry, or 0 if none is left. */
    int repetition() throws IOException {
        return hasNext() ? repetitions[entry] : 0;
    }

    /** Returns the definition level of the next entry, which must exist. */
    int definition() throws IOException {
        requireNext();
        return definitions[entry];
    }

    /** Consumes an entry, and sets a cell to its value if it has one. */
    void read(Cells cells, int row) throws IOException {
        requireNext();
        readDecoded(cells, row);
    }

    /**
     * Consumes the entries of the rows {@code [0, rows)} of a column that is not nested.
     *
     * @throws BadRowValue if a value cannot be converted
     */
    void readColumn(Cells cells, int rows) throws IOException {
        int row = 0;
        try {
            while (row < rows) {
                requireNext();
                int end = row + Math.min(rows - row, size - entry);
                if (row == 0) {
                    sharesDictionary =
                            isChecked && data.length <= MAX_SHARED_DICTIONARY && data.length < rows * Long.BYTES * 2;
                    cells.texts().write(data, 0, sharesDictionary ? data.length : 0);
                    cells.texts()
                            .reserve(
                                    sharesDictionary || !leaf.holdsBytes()
                                            ? 0
                                            : (int) Math.min(averageBytes * rows, ParquetFile.MAX_BLOCK));
                }
                if (leaf.holdsBytes()
                        ? isChecked && sharesDictionary
                        : leaf.scalar().isVerbatim()) {
                    copyWords(cells, row, end);
                    row = end;
                } else if (!hasNulls && !isChecked && copyAsciiTexts(cells, row, end)) {
                    row = end;
                }
                for (; row < end; row++) {
                    readDecoded(cells, row);
                }
            }
        } catch (BadValue e) {
            throw new BadRowValue(row, e);
        }
    }

    private void copyWords(Cells cells, int from, int to) {
        if (!hasNulls) {
            cells.setWords(from, words, word, to - from);
            word += to - from;
            entry += to - from;
            return;
        }
        for (int row = from; row < to; row++) {
            if (definitions[entry++] == leaf.maxDefinition()) {
                cells.setLong(row, words[word++]);
            }
        }
    }

    /** Copies plain strings in one piece, with the lengths between them, if all those bytes are ASCII and so need no other check. */
    private boolean copyAsciiTexts(Cells cells, int from, int to) {
        if (leaf.scalar().kind() != Scalar.Kind.STRING
                || !(requireNonNull(page).values() instanceof ValueDecoder.Plain)) {
            return false;
        }
        int start = Leaf.start(words[word]);
        int end = Leaf.end(words[word + to - from - 1]);
        if (ByteSearch.skipAscii(data, start, end) < end) {
            return false;
        }
        long shift = Leaf.word(cells.texts().size() - start, 0);
        cells.texts().write(data, start, end - start);
        for (int i = word; i < word + to - from; i++) {
            words[i] += shift;
        }
        copyWords(cells, from, to);
        return true;
    }

    private void readDecoded(Cells cells, int row) {
        if (definitions[entry++] != leaf.maxDefinition()) {
            return;
        }
        long value = words[word++];
        if (isChecked) {
            cells.setText(row, data, Leaf.start(value), Leaf.end(value));
        } else if (leaf.holdsBytes()) {
            leaf.scalar().fromBytes(data, Leaf.start(value), Leaf.end(value), cells, row);
        } else {
            leaf.scalar().fromNumber(value, cells, row);
        }
    }

    /** Consumes an entry without looking at its value. */
    void skip() throws IOException {
        requireNext();
        word += definitions[entry++] == leaf.maxDefinition() ? 1 : 0;
    }

    /** A value cannot be converted. It says in which of the rows that were asked for. */
    static final class BadRowValue extends RuntimeException {
        final int row;
        final BadValue why;

        BadRowValue(int row, BadValue why) {
            super(null, null, false, false);
            this.row = row;
            this.why = why;
        }
    }
}
