package org.embulk.spi;

import dev.millrace.api.page.Cells;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Origin;
import dev.millrace.api.page.Page;
import dev.millrace.plugins.embulk.Schemas;
import java.time.Instant;
import java.util.List;
import org.embulk.spi.json.JsonValue;
import org.embulk.spi.time.Timestamp;
import org.jspecify.annotations.Nullable;
import org.msgpack.value.Value;

/** Fills the columns of Millrace's pages with a plugin's records. A column that a record does not set is null. */
@SuppressWarnings("deprecation") // Plugins still call the older methods.
public final class PageBuilderImpl extends PageBuilder {
    private static final int MAX_ROWS = 4096;
    private static final int MAX_BYTES = 1 << 20;

    /** The first page is small, so that a preview of a slow source ends soon. */
    private static final int FIRST_ROWS = 32;

    private final Schema schema;
    private final dev.millrace.api.page.Schema columns;
    private final PageOutput output;
    private final String source;
    private Page page;
    private int row;
    private long flushed;
    private long textBytes;

    public PageBuilderImpl(BufferAllocator allocator, Schema schema, PageOutput output) {
        this.schema = schema;
        this.output = output;
        columns = Schemas.fromEmbulk(schema);
        source = output.toString();
        page = new Page(columns, FIRST_ROWS, new Origin.Counted(source, 0));
        row = page.beginRow();
    }

    @Override
    public Schema getSchema() {
        return schema;
    }

    private Cells cells(int column, ColumnType type) {
        Cells cells = page.column(column);
        if (cells.type() != type) {
            throw new IllegalStateException(
                    "it sets the " + cells.type() + " column " + schema.getColumnName(column) + " to a " + type);
        }
        return cells;
    }

    private void setText(int column, ColumnType type, @Nullable String text) {
        cells(column, type).set(row, text);
        textBytes += text == null ? 0 : text.length();
    }

    @Override
    public void setNull(int column) {
        page.column(column).setNull(row);
    }

    @Override
    public void setBoolean(int column, boolean value) {
        cells(column, ColumnType.BOOLEAN).setBoolean(row, value);
    }

    @Override
    public void setLong(int column, long value) {
        cells(column, ColumnType.LONG).setLong(row, value);
    }

    @Override
    public void setDouble(int column, double value) {
        cells(column, ColumnType.DOUBLE).setDouble(row, value);
    }

    @Override
    public void setString(int column, @Nullable String value) {
        setText(column, ColumnType.STRING, value);
    }

    @Override
    public void setJson(int column, @Nullable JsonValue value) {
        setText(column, ColumnType.JSON, value == null ? null : value.toJson());
    }

    @Override
    public void setJson(int column, @Nullable Value value) {
        setText(column, ColumnType.JSON, value == null ? null : value.toJson());
    }

    @Override
    public void setTimestamp(int column, @Nullable Instant value) {
        cells(column, ColumnType.TIMESTAMP).set(row, value);
    }

    @Override
    public void setTimestamp(int column, @Nullable Timestamp value) {
        setTimestamp(column, value == null ? null : value.getInstant());
    }

    @Override
    public void setNull(Column column) {
        setNull(column.getIndex());
    }

    @Override
    public void setBoolean(Column column, boolean value) {
        setBoolean(column.getIndex(), value);
    }

    @Override
    public void setLong(Column column, long value) {
        setLong(column.getIndex(), value);
    }

    @Override
    public void setDouble(Column column, double value) {
        setDouble(column.getIndex(), value);
    }

    @Override
    public void setString(Column column, @Nullable String value) {
        setString(column.getIndex(), value);
    }

    @Override
    public void setJson(Column column, @Nullable JsonValue value) {
        setJson(column.getIndex(), value);
    }

    @Override
    public void setJson(Column column, @Nullable Value value) {
        setJson(column.getIndex(), value);
    }

    @Override
    public void setTimestamp(Column column, @Nullable Instant value) {
        setTimestamp(column.getIndex(), value);
    }

    @Override
    public void setTimestamp(Column column, @Nullable Timestamp value) {
        setTimestamp(column.getIndex(), value);
    }

    @Override
    public void addRecord() {
        page.endRow(row, row);
        if (page.size() >= (flushed == 0 ? FIRST_ROWS : MAX_ROWS) || textBytes > MAX_BYTES) {
            emit();
        } else {
            row = page.beginRow();
        }
    }

    /** A record that is partly set moves to the next page. */
    @Override
    public void flush() {
        if (page.size() > 0) {
            List<@Nullable Object> unfinished = page.values(row);
            emit();
            for (int column = 0; column < unfinished.size(); column++) {
                page.column(column).set(row, unfinished.get(column));
            }
        }
    }

    private void emit() {
        Page full = page;
        flushed += full.size();
        textBytes = 0;
        page = new Page(columns, full.size(), new Origin.Counted(source, flushed));
        row = page.beginRow();
        output.add(new PageImpl(full));
    }

    @Override
    public void finish() {
        flush();
        output.finish();
    }

    @Override
    public void close() {
        output.close();
    }
}
