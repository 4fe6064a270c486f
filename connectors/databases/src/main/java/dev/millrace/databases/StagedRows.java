package dev.millrace.databases;

import dev.millrace.api.load.Data;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The rows that one task has staged. This is the task's report, which journals and resume files keep.
 *
 * @param sources the names of the rows' sources. A report of version 1 has none, nor has its table a {@link Staging#ORIGIN}
 * @param firstSource the number that the first of them has in that column
 * @param range which rows of the table are the task's, unless all are
 */
record StagedRows(String table, long count, List<String> sources, long firstSource, Optional<Range> range) {
    /** The first and the last value of a column. */
    record Range(long from, long to) {
        String on(String column) {
            return column + " BETWEEN " + from + " AND " + to;
        }
    }

    /** Whether a report describes staged rows. That of a task in a direct mode is empty. */
    static boolean areIn(Data report) {
        return report.has("staged");
    }

    static StagedRows of(Data report) {
        return new StagedRows(
                report.text("staged"),
                report.number("rows"),
                report.list("sources").stream()
                        .map(source -> source.text("name"))
                        .toList(),
                report.number("first_source"),
                Optional.of(new Range(report.number("from"), report.number("to")))
                        .filter(any -> report.has("from")));
    }

    Data report() {
        Data report = Data.NONE
                .with("staged", table)
                .with("rows", count)
                .with(
                        "sources",
                        sources.stream().map(name -> Map.of("name", name)).toList())
                .with("first_source", firstSource);
        return range.map(own -> report.with("from", own.from()).with("to", own.to()))
                .orElse(report);
    }

    /** Returns what follows FROM in a query for these rows. It ends in a condition, to which more can be added. */
    String from(Session session) {
        return session.table(table) + " WHERE "
                + range.map(own -> own.on(session.dialect().rangeColumn())).orElse("1 = 1");
    }

    /** Counts the rows that the table still has. */
    long countNow(Session session) throws SQLException {
        return session.queryLong("SELECT COUNT(*) FROM " + from(session));
    }

    /** Names the source and the line for a value of {@link Staging#ORIGIN}. */
    String describe(long origin) {
        return sources.get((int) ((origin >>> Staging.LINE_BITS) - firstSource)) + ":"
                + (origin & ((1L << Staging.LINE_BITS) - 1));
    }
}
