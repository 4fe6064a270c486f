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
    private long[] places;

    private int size;

    /** An empty page with room for some rows. It grows beyond them. */
    public Page(Schema schema, int capacity, Origin origin) {
        this(
                schema.fields().stream()
                        .map(field -> new Cells(field.type(), capacity))
                        .toArray(Cells[]::new),
                origin,
                new ArrayList<>(),
                new long[capacity],
                0);
    }

    private Page(Cells[] columns, Origin origin, List<BadRow> rejected, long[] places, int size) {
        this.columns = columns;
        this.origin = origin;
        this.rejected = rejected;
        this.places = places;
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
        if (size == places.length) {
            places = Arrays.copyOf(places, size * 2 + 1);
            for (Cells column : columns) {
                column.grow(places.length);
            }
        }
        for (Cells column : columns) {
            column.setNull(size);
        }
        return size;
    }

    /** Adds the row that was begun, with its stretch in the origin. */
    public void endRow(int from, int to) {
        places[size++] = (long) from << Integer.SIZE | to;
    }

    /** Where a row's stretch in the origin begins. */
    public int from(int row) {
        return (int) (places[row] >>> Integer.SIZE);
    }

    /** How long that stretch is. */
    public int length(int row) {
        return (int) places[row] - from(row);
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
        rejected.add(new BadRow(
                origin.name(),
                origin.line(from),
                Objects.requireNonNullElse(origin.text(from, to), new byte[0]),
                why,
                skippable));
    }

    /** Notes a row as bad. The caller must also leave it out. */
    public void reject(int row, BadValue why, boolean skippable) {
        byte[] text = origin.text(from(row), (int) places[row]);
        rejected.add(new BadRow(
                origin.name(),
                origin.line(from(row)),
                text != null ? text : values(row).toString().getBytes(UTF_8),
                why,
                skippable));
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
        return new Page(newColumns.toArray(Cells[]::new), origin, rejected, places, size);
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
                IntStream.of(rows).mapToLong(row -> places[row]).toArray(),
                rows.length);
    }
}
