package dev.millrace.api.page;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A few thousand rows, stored as typed columns, together with the rows that were rejected so far. One thread owns a
 * page at a time. A derived page shares cells with its parent, so only the creator of the first page may add rows.
 */
public final class Page {
    private static final int SAMPLE_ROWS = 32;
    private static final int MAX_RESERVED = 4 << 20;

    private final Cells[] columns;
    private final Origin origin;
    private final List<BadRow> rejected;
    /** The range of each row in the origin, with the start in the high half and the end in the low half. */
    private long[] ranges;

    private int size;

    /** Creates an empty page. The capacity is only the initial number of rows. */
    public Page(Schema schema, int capacity, Origin origin) {
        this(new Cells[schema.size()], origin, new ArrayList<>(), new long[capacity], 0);
        Arrays.setAll(columns, column -> new Cells(schema.field(column).type(), capacity));
    }

    /** Creates a page of columns that are filled already. The range of each row starts at its index. */
    public static Page of(List<Cells> columns, int rows, Origin origin) {
        long[] ranges = new long[rows];
        for (int row = 0; row < rows; row++) {
            ranges[row] = (long) row << Integer.SIZE | row;
        }
        return new Page(columns.toArray(Cells[]::new), origin, new ArrayList<>(), ranges, rows);
    }

    private Page(Cells[] columns, Origin origin, List<BadRow> rejected, long[] ranges, int size) {
        this.columns = columns;
        this.origin = origin;
        this.rejected = rejected;
        this.ranges = ranges;
        this.size = size;
    }

    public int size() {
        return size;
    }

    public Cells column(int index) {
        return columns[index];
    }

    public List<Cells> columns() {
        return List.of(columns);
    }

    public List<BadRow> rejected() {
        return rejected;
    }

    /** Estimates how many bytes the values take. */
    public long weight() {
        long weight = 0;
        for (Cells column : columns) {
            weight += column.weight(size);
        }
        return weight;
    }

    /** Starts a row of nulls and returns its index. The row becomes part of the page only with {@link #endRow}. */
    public int beginRow() {
        if (size == ranges.length) {
            ranges = Arrays.copyOf(ranges, size * 2 + 1);
            for (Cells column : columns) {
                column.grow(ranges.length);
            }
        }
        for (Cells column : columns) {
            column.setNull(size);
        }
        return size;
    }

    /** Adds the row that was begun, which occupies {@code [from, to)} in the origin. */
    public void endRow(int from, int to) {
        ranges[size++] = (long) from << Integer.SIZE | to;
        if (size == SAMPLE_ROWS) {
            reserveTexts();
        }
    }

    /** Sizes each column's buffer by the first rows, so that it is not copied again and again as it grows. */
    private void reserveTexts() {
        for (Cells column : columns) {
            long expected = (long) column.texts().size() * ranges.length / SAMPLE_ROWS;
            column.texts().reserve((int) Math.min(MAX_RESERVED / columns.length, expected + expected / 8));
        }
    }

    /** Returns the offset of a row in the origin. */
    public int from(int row) {
        return (int) (ranges[row] >>> Integer.SIZE);
    }

    /** Returns the length of a row in the origin. */
    public int length(int row) {
        return (int) ranges[row] - from(row);
    }

    /** Returns the name of the file or the input that the rows came from. */
    public String source() {
        return origin.name();
    }

    /** Returns the line on which a row begins. Lines are counted on demand, which is cheapest in row order. */
    public long line(int row) {
        return origin.line(from(row));
    }

    /** Records that a range of the origin could not be parsed into a row. */
    public void reject(int from, int to, BadValue why, boolean skippable) {
        byte[] text = Objects.requireNonNullElse(origin.text(from, to), new byte[0]);
        rejected.add(new BadRow(source(), origin.line(from), text, why, skippable));
    }

    /** Records an existing row as bad. This does not remove the row; the caller must filter it out. */
    public void reject(int row, BadValue why, boolean skippable) {
        byte[] text = origin.text(from(row), (int) ranges[row]);
        byte[] shown = text != null ? text : values(row).toString().getBytes(UTF_8);
        rejected.add(new BadRow(source(), line(row), shown, why, skippable));
    }

    /** Returns the values of a row, as {@link Cells#get} gives them. */
    public List<@Nullable Object> values(int row) {
        List<@Nullable Object> values = new ArrayList<>(columns.length);
        for (Cells column : columns) {
            values.add(column.get(row));
        }
        return values;
    }

    /** Returns a page with the same rows and other columns. */
    public Page with(List<Cells> newColumns) {
        return new Page(newColumns.toArray(Cells[]::new), origin, rejected, ranges, size);
    }

    /** Returns the rows that pass a test. The test is called once for each row, in order. */
    public Page filter(IntPredicate keep) {
        int[] rows = IntStream.range(0, size).filter(keep).toArray();
        return rows.length == size ? this : pick(rows);
    }

    public Page pick(int[] rows) {
        Cells[] picked = new Cells[columns.length];
        for (int column = 0; column < picked.length; column++) {
            picked[column] = columns[column].pick(rows);
        }
        long[] pickedRanges = new long[rows.length];
        for (int i = 0; i < rows.length; i++) {
            pickedRanges[i] = ranges[rows[i]];
        }
        return new Page(picked, origin, rejected, pickedRanges, rows.length);
    }
}
