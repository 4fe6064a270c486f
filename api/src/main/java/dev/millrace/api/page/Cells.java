package dev.millrace.api.page;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Instant;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The values of one column of a page. Each cell is a 64-bit word that holds a number, the bits of a double, the epoch
 * second of a timestamp, or the offset and length of a text in {@link #data()}. A cell that was not set is null.
 */
public final class Cells {
    private final ColumnType type;
    private final Bytes texts;
    private boolean[] present;
    private long[] words;
    private int[] nanos;

    public Cells(ColumnType type, int capacity) {
        this(type, capacity, new Bytes(0));
    }

    private Cells(ColumnType type, int capacity, Bytes texts) {
        this.type = type;
        this.texts = texts;
        present = new boolean[capacity];
        words = new long[capacity];
        nanos = new int[type == ColumnType.TIMESTAMP ? capacity : 0];
    }

    public ColumnType type() {
        return type;
    }

    public boolean isNull(int row) {
        return !present[row];
    }

    public boolean getBoolean(int row) {
        return words[row] != 0;
    }

    /** Returns a long, or the epoch second of a timestamp. */
    public long getLong(int row) {
        return words[row];
    }

    public double getDouble(int row) {
        return Double.longBitsToDouble(words[row]);
    }

    public int nanos(int row) {
        return nanos[row];
    }

    /** Returns the buffer that holds the UTF-8 bytes of all texts in the column. */
    public byte[] data() {
        return texts.data();
    }

    public int start(int row) {
        return (int) (words[row] >>> Integer.SIZE);
    }

    public int length(int row) {
        return (int) words[row];
    }

    /** Returns a value as an object of the class that its {@link ColumnType} names. */
    public @Nullable Object get(int row) {
        if (isNull(row)) {
            return null;
        }
        return switch (type) {
            case BOOLEAN -> getBoolean(row);
            case LONG -> getLong(row);
            case DOUBLE -> getDouble(row);
            case TIMESTAMP -> Instant.ofEpochSecond(words[row], nanos[row]);
            case STRING, JSON -> new String(data(), start(row), length(row), UTF_8);
        };
    }

    /** Sets a cell from an object of the class that the {@link ColumnType} names. */
    public void set(int row, @Nullable Object value) {
        if (value == null) {
            setNull(row);
            return;
        }
        switch (type) {
            case BOOLEAN -> setBoolean(row, (Boolean) value);
            case LONG -> setLong(row, (Long) value);
            case DOUBLE -> setDouble(row, (Double) value);
            case TIMESTAMP -> {
                Instant time = (Instant) value;
                setTime(row, time.getEpochSecond(), time.getNano());
            }
            case STRING, JSON -> {
                byte[] text = Bytes.utf8((String) value);
                setText(row, text, 0, text.length);
            }
        }
    }

    public void setNull(int row) {
        present[row] = false;
    }

    public void setBoolean(int row, boolean value) {
        setLong(row, value ? 1 : 0);
    }

    public void setLong(int row, long value) {
        present[row] = true;
        words[row] = value;
    }

    public void setDouble(int row, double value) {
        setLong(row, Double.doubleToRawLongBits(value));
    }

    public void setTime(int row, long epochSecond, int nano) {
        setLong(row, epochSecond);
        nanos[row] = nano;
    }

    /** Sets a cell to a copy of the bytes, which must be valid UTF-8. */
    public void setText(int row, byte[] text, int from, int to) {
        setLong(row, (long) texts.size() << Integer.SIZE | (to - from));
        texts.write(text, from, to - from);
    }

    /** Returns the array of all words, for work on a whole column. The word of a null cell means nothing. */
    public long[] words() {
        return words;
    }

    /** Sets the cells from a row on to some words. */
    public void setWords(int row, long[] values, int from, int count) {
        System.arraycopy(values, from, words, row, count);
        Arrays.fill(present, row, row + count, true);
    }

    /** Whether any of the first rows is null. */
    public boolean hasNulls(int rows) {
        boolean all = true;
        for (int row = 0; row < rows; row++) {
            all &= present[row];
        }
        return !all;
    }

    /** Returns the buffer of the texts. To build a text in place, append it there and call {@link #endText}. */
    public Bytes texts() {
        return texts;
    }

    /** Sets a cell to the bytes of {@link #texts} from that index on. */
    public void endText(int row, int start) {
        setLong(row, (long) start << Integer.SIZE | (texts.size() - start));
    }

    /** Returns a copy of the first rows, in which each null is replaced by row 0 of other cells of the same type. */
    public Cells withNullsAs(Cells constant, int rows) {
        Cells filled = new Cells(type, rows);
        long word = constant.words[0];
        if (type.isText()) {
            filled.texts.write(texts.data(), 0, texts.size());
            word = (long) texts.size() << Integer.SIZE | constant.length(0);
            filled.texts.write(constant.data(), constant.start(0), constant.length(0));
        }
        for (int row = 0; row < rows; row++) {
            filled.setLong(row, present[row] ? words[row] : word);
            if (type == ColumnType.TIMESTAMP) {
                filled.nanos[row] = present[row] ? nanos[row] : constant.nanos[0];
            }
        }
        return filled;
    }

    void grow(int capacity) {
        present = Arrays.copyOf(present, capacity);
        words = Arrays.copyOf(words, capacity);
        nanos = type == ColumnType.TIMESTAMP ? Arrays.copyOf(nanos, capacity) : nanos;
    }

    long weight(int rows) {
        return texts.size() + (long) rows * Long.BYTES;
    }

    Cells pick(int[] rows) {
        Cells picked = new Cells(type, rows.length, texts);
        for (int i = 0; i < rows.length; i++) {
            picked.present[i] = present[rows[i]];
            picked.words[i] = words[rows[i]];
        }
        for (int i = 0; i < picked.nanos.length; i++) {
            picked.nanos[i] = nanos[rows[i]];
        }
        return picked;
    }
}
