package dev.millrace.api.page;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A few thousand rows as typed columns, and the rows that were rejected on the way to them. One thread owns a page at a
 * time. Pages that are made from another share its cells, so only its maker may add rows.
 */
public final class Page {
    private final Cells[] columns;
    private final Origin origin;
    private final List<BadRow> rejected;
    /** Each row's stretch in the origin. */
    private long[] ranges;

    private int size;

    /** An empty page with room for some rows. It grows beyond them. */
    public Page(Schema schema, int capacity, Origin origin) {
        this(new Cells[schema.size()], origin, new ArrayList<>(), new long[capacity], 0);
        Arrays.setAll(columns, column -> new Cells(schema.field(column).type(), capacity));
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

    /** About how many bytes the values take. */
    public long weight() {
        long weight = 0;
        for (Cells column : columns) {
            weight += column.weight(size);
        }
        return weight;
    }

    /** Gives the index of a row of nulls to fill. It counts only after {@link #endRow}. */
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

    /** Adds the row that was begun, with its stretch in the origin. */
    public void endRow(int from, int to) {
        ranges[size++] = (long) from << Integer.SIZE | to;
    }

    /** Where a row's stretch in the origin begins. */
    public int from(int row) {
        return (int) (ranges[row] >>> Integer.SIZE);
    }

    /** How long that stretch is. */
    public int length(int row) {
        return (int) ranges[row] - from(row);
    }

    /** The name of the file or the input that the rows came from. */
    public String source() {
        return origin.name();
    }

    /** The line of the source on which a row begins. Asking in the order of the rows is the cheapest. */
    public long line(int row) {
        return origin.line(from(row));
    }

    /** Notes a stretch of the origin that gave no row. */
    public void reject(int from, int to, BadValue why, boolean skippable) {
        byte[] text = Objects.requireNonNullElse(origin.text(from, to), new byte[0]);
        rejected.add(new BadRow(source(), origin.line(from), text, why, skippable));
    }

    /** Notes a row as bad. The caller must also leave it out. */
    public void reject(int row, BadValue why, boolean skippable) {
        byte[] text = origin.text(from(row), (int) ranges[row]);
        byte[] shown = text != null ? text : values(row).toString().getBytes(UTF_8);
        rejected.add(new BadRow(source(), line(row), shown, why, skippable));
    }

    /** The values of a row, as {@link Cells#get} gives them. */
    public List<@Nullable Object> values(int row) {
        List<@Nullable Object> values = new ArrayList<>(columns.length);
        for (Cells column : columns) {
            values.add(column.get(row));
        }
        return values;
    }

    /** The same rows with other columns. */
    public Page with(List<Cells> newColumns) {
        return new Page(newColumns.toArray(Cells[]::new), origin, rejected, ranges, size);
    }

    /** The rows that pass a test, which is made once for each, in order. */
    public Page filter(IntPredicate keep) {
        int[] rows = IntStream.range(0, size).filter(keep).toArray();
        return rows.length == size ? this : pick(rows);
    }

    public Page pick(int[] rows) {
        return new Page(
                Stream.of(columns).map(column -> column.pick(rows)).toArray(Cells[]::new),
                origin,
                rejected,
                IntStream.of(rows).mapToLong(row -> ranges[row]).toArray(),
                rows.length);
    }
}
