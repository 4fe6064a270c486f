package org.embulk.spi;

import dev.millrace.api.page.Cells;
import dev.millrace.plugins.embulk.JsonValues;
import java.time.Instant;
import org.embulk.spi.json.JsonValue;
import org.embulk.spi.time.Timestamp;
import org.jspecify.annotations.Nullable;
import org.msgpack.value.Value;

/** Reads Millrace's pages record by record. A getter that returns an object gives null for a null cell. */
@SuppressWarnings({"deprecation", "NullAway"}) // Plugins still call the older methods, and the SPI has no annotations.
public final class PageReaderImpl extends PageReader {
    private final Schema schema;
    private Cells[] columns = new Cells[0];
    private int rows;
    private int row;

    public PageReaderImpl(Schema schema) {
        this.schema = schema;
    }

    public static int getRecordCount(Page page) {
        return PageImpl.rowsOf(page).size();
    }

    @Override
    public void setPage(Page page) {
        columns = PageImpl.rowsOf(page).columns().toArray(Cells[]::new);
        rows = getRecordCount(page);
        row = -1;
    }

    @Override
    public boolean nextRecord() {
        boolean hasNext = row + 1 < rows;
        row += hasNext ? 1 : 0;
        return hasNext;
    }

    @Override
    public Schema getSchema() {
        return schema;
    }

    @Override
    public boolean isNull(int column) {
        return columns[column].isNull(row);
    }

    @Override
    public boolean getBoolean(int column) {
        return !isNull(column) && columns[column].getBoolean(row);
    }

    @Override
    public long getLong(int column) {
        return isNull(column) ? 0 : columns[column].getLong(row);
    }

    @Override
    public double getDouble(int column) {
        return isNull(column) ? 0 : columns[column].getDouble(row);
    }

    @Override
    public @Nullable String getString(int column) {
        return (String) columns[column].get(row);
    }

    @Override
    public @Nullable Instant getTimestampInstant(int column) {
        return (Instant) columns[column].get(row);
    }

    @Override
    public @Nullable Timestamp getTimestamp(int column) {
        Instant time = getTimestampInstant(column);
        return time == null ? null : Timestamp.ofInstant(time);
    }

    @Override
    public @Nullable JsonValue getJsonValue(int column) {
        String text = getString(column);
        return text == null ? null : JsonValues.parse(text);
    }

    @Override
    public @Nullable Value getJson(int column) {
        JsonValue value = getJsonValue(column);
        return value == null ? null : value.toMsgpack();
    }

    @Override
    public boolean isNull(Column column) {
        return isNull(column.getIndex());
    }

    @Override
    public boolean getBoolean(Column column) {
        return getBoolean(column.getIndex());
    }

    @Override
    public long getLong(Column column) {
        return getLong(column.getIndex());
    }

    @Override
    public double getDouble(Column column) {
        return getDouble(column.getIndex());
    }

    @Override
    public @Nullable String getString(Column column) {
        return getString(column.getIndex());
    }

    @Override
    public @Nullable Instant getTimestampInstant(Column column) {
        return getTimestampInstant(column.getIndex());
    }

    @Override
    public @Nullable Timestamp getTimestamp(Column column) {
        return getTimestamp(column.getIndex());
    }

    @Override
    public @Nullable JsonValue getJsonValue(Column column) {
        return getJsonValue(column.getIndex());
    }

    @Override
    public @Nullable Value getJson(Column column) {
        return getJson(column.getIndex());
    }

    @Override
    public void close() {}
}
