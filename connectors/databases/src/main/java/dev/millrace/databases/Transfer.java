package dev.millrace.databases;

import dev.millrace.api.page.BadDataException;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;

/**
 * Inserts or merges staged rows into a table, task by task. If the server refuses a row, it finds out which.
 *
 * @param into the name of the target, or of a table that will take its place
 */
record Transfer(Session session, Target target, String into) {
    /**
     * Moves the rows within the session's transaction, and then does more work there. After a failure the caller must roll
     * back.
     *
     * @throws BadDataException if the server refuses a row
     */
    void run(List<StagedRows> tasks, Session.Action then) throws SQLException, IOException {
        Savepoint start = Savepoint.set(session, "millrace_start");
        for (StagedRows rows : tasks) {
            try {
                apply(rows.from(session));
            } catch (SQLException e) {
                throw locate(e, start, tasks, String.join(", ", rows.sources()));
            }
        }
        then.run();
        try {
            session.dialect().checkDeferredConstraints(session);
        } catch (SQLException e) {
            throw locate(e, start, tasks, "");
        }
    }

    private void apply(String staged) throws SQLException {
        if (!target.mode().merges()) {
            session.execute(target.insertFrom(session, session.table(into), staged));
        } else {
            session.dialect().merge(session, target, staged, session.options().texts(TableOutput.MERGE_RULE));
        }
    }

    /** Returns an error that names the refused line or, if that cannot be found, the suspected sources. */
    private BadDataException locate(SQLException failure, Savepoint start, List<StagedRows> tasks, String suspects)
            throws SQLException {
        RowErrors.rethrowOthers(failure);
        try {
            if (start.rollBack() && session.dialect().canRollBack(session, into)) {
                session.dialect().checkDeferredConstraints(session);
                for (StagedRows rows : tasks) {
                    if (!rows.sources().isEmpty() && failsAlike(rows.from(session), failure)) {
                        suspects = bisect(rows, failure);
                        break;
                    }
                }
            }
        } catch (SQLException e) {
            // The refusal matters more than a failure of the search for its line.
            failure.addSuppressed(e);
        }
        return RowErrors.at(suspects.isEmpty() ? "a row of the input" : suspects, failure, target);
    }

    /** Halves the rows until one is left. A half that is accepted stays in the table, since a later row may collide with it. */
    private String bisect(StagedRows rows, SQLException failure) throws SQLException {
        String all = rows.from(session);
        long low = session.queryLong("SELECT MIN(" + Staging.ORIGIN + ") FROM " + all);
        long high = session.queryLong("SELECT MAX(" + Staging.ORIGIN + ") FROM " + all);
        while (low <= high) {
            long middle = (low + high) >>> 1;
            if (!failsAlike(all + " AND " + new StagedRows.Range(low, middle).on(Staging.ORIGIN), failure)) {
                low = middle + 1;
            } else if (low == middle) {
                return rows.describe(low);
            } else {
                high = middle;
            }
        }
        return String.join(", ", rows.sources());
    }

    private boolean failsAlike(String staged, SQLException failure) throws SQLException {
        Savepoint probe = Savepoint.set(session, "millrace_probe");
        boolean alike = false;
        try {
            apply(staged);
        } catch (SQLException e) {
            probe.rollBack();
            alike = RowErrors.areAlike(e, failure);
        }
        probe.release();
        return alike;
    }
}
