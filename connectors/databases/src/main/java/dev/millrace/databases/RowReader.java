package dev.millrace.databases;

import dev.millrace.api.Numbers;
import dev.millrace.api.config.Settings;
import dev.millrace.api.page.Origin;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.PageFiller;
import dev.millrace.api.page.Schema;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns the rows of a query's results into pages. */
final class RowReader {
    /** Decides whether a fetched row is loaded. The result is still on that row. */
    interface RowFilter {
        boolean accepts(ResultSet result, @Nullable Object[] row) throws SQLException, IOException;
    }

    private final SourceQuery query;
    private final List<SourceColumn> columns;
    private final List<ColumnReader> readers;

    /** Adds the extra columns that the readers need, if any. */
    RowReader(SourceQuery query, ReadDialect dialect, ExtraColumns extras) {
        this.query = query;
        columns = query.columns();
        readers = columns.stream().map(column -> dialect.reader(column, extras)).toList();
    }

    ColumnReader of(SourceColumn column) {
        return readers.get(column.index() - 1);
    }

    /** Passes on each page as soon as it is full. */
    void stream(ResultSet result, RowFilter filter, PageFiller pages) throws SQLException, IOException {
        @Nullable Object[] row = new Object[columns.size()];
        PageFiller.CellSetter setter = setter(row);
        while (fetch(result, row)) {
            if (filter.accepts(result, row)) {
                pages.add(setter);
            }
        }
        pages.flush();
    }

    /** Reads a whole result into one page. Several threads may call it at once. */
    Page readPage(ResultSet result, Origin origin) throws SQLException, IOException {
        Schema schema = query.schema();
        Page page = new Page(schema, 1, origin);
        @Nullable Object[] row = new Object[columns.size()];
        PageFiller.CellSetter setter = setter(row);
        while (fetch(result, row)) {
            PageFiller.addRow(schema, page, setter);
        }
        return page;
    }

    private boolean fetch(ResultSet result, @Nullable Object[] row) throws SQLException {
        boolean hasRow = result.next();
        for (int i = 0; hasRow && i < row.length; i++) {
            row[i] = readers.get(i).fetch(result);
        }
        return hasRow;
    }

    PageFiller.CellSetter setter(@Nullable Object[] row) {
        return (column, cells, index) -> cells.set(index, columns.get(column).load(row[column]));
    }

    void warnOfZeroDates(Settings options) {
        for (ColumnReader reader : readers) {
            String name = reader.column().field().name();
            if (reader.zeroDates() > 0) {
                options.warn(
                        query.source(),
                        "column " + name + ": " + Numbers.count(reader.zeroDates(), "zero date")
                                + " (0000-00-00) became null; to keep them, write column_options: {" + name
                                + ": {type: string}}");
            }
        }
    }
}
