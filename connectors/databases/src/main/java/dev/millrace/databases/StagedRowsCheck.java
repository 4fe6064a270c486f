package dev.millrace.databases;

import java.sql.SQLException;
import java.util.HashSet;
import java.util.Set;

/** Tells whether the rows that tasks have staged are all still there. It lists the tables once, when it is made. */
final class StagedRowsCheck {
    private final Session session;
    private final Set<String> tables;
    private final Set<String> indexed = new HashSet<>();

    StagedRowsCheck(Session session) throws SQLException {
        this.session = session;
        tables = Set.copyOf(session.tables());
    }

    boolean isWhole(StagedRows rows) throws SQLException {
        if (!tables.contains(rows.table())) {
            return false;
        }
        if (rows.range().isPresent() && indexed.add(rows.table())) {
            session.dialect().indexRanges(session, rows.table());
        }
        return rows.countNow(session) == rows.count();
    }
}
