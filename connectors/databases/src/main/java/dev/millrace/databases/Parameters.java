package dev.millrace.databases;

import dev.millrace.api.page.BadDataException;
import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.Cells;
import dev.millrace.api.page.Page;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;

/** Gives a prepared INSERT the values of one page's rows. It is closed after the statement has been executed. */
interface Parameters extends AutoCloseable {
    /** Bytes as the inputs give them, and as PostgreSQL takes them. */
    Pattern HEX = Pattern.compile("\\\\x\\p{XDigit}*");

    /**
     * Sets the statement's parameters to the values of a row.
     *
     * @throws BadDataException with the row and the column, if the database cannot store a value
     */
    void bind(PreparedStatement insert, int row) throws SQLException, BadDataException;

    @Override
    default void close() throws SQLException {}

    /** Returns the bytes that a text spells in hex, or else the text. */
    static Object bytesOrText(String text) {
        return text.length() % 2 == 0 && HEX.matcher(text).matches()
                ? HexFormat.of().parseHex(text, 2, text.length())
                : text;
    }

    /** Sets the parameter for one cell, or throws {@link BadValue}. Columns are counted from 0. */
    interface CellBinder {
        void bind(PreparedStatement insert, int column, Cells cells, int row) throws SQLException;
    }

    /** Binds each cell of a row in that way. */
    static Parameters of(List<TargetColumn> columns, Page page, CellBinder binder) {
        return (insert, row) -> {
            for (int i = 0; i < columns.size(); i++) {
                try {
                    binder.bind(insert, i, page.column(i), row);
                } catch (BadValue e) {
                    throw columns.get(i).refuse(page, row, e);
                }
            }
        };
    }
}
