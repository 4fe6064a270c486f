package dev.millrace.databases;

import dev.millrace.api.page.BadDataException;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;

/** Inserts or merges staged rows into a table, task by task, and finds the row that is to blame if that is refused. */
final class Transfer {
    private final Session session;
    private final Target target;
    private final String into;
    private final List<String> keys;

    /**
     * Prepares a transfer.
     *
     * @param into the name of the target, or of a table that will take its place
     * @param keys the merge keys, or none to insert
     */
    Transfer(Session session, Target target, String into, List<String> keys) {
        this.session = session;
        this.target = target;
        this.into = into;
        this.keys = keys;
    }

    /**
     * Moves the rows within the session's transaction, and then does more work there. After a failure the caller must roll
     * back.
     *
     * @throws BadDataException if the server refuses a row
     */
    void run(List<StagedRows> tasks, Session.Work<?> then) throws SQLException, IOException {
        session.execute("SAVEPOINT millrace_start");
        for (StagedRows rows : tasks) {
            try {
                apply(rows.from(session));
            } catch (SQLException e) {
                throw blame(e, tasks, String.join(", ", rows.sources()));
            }
        }
        then.run();
        try {
            session.dialect().checkDeferredConstraints(session);
        } catch (SQLException e) {
            throw blame(e, tasks, "");
        }
    }

    private void apply(String staged) throws SQLException {
        if (keys.isEmpty()) {
            session.execute(target.insertFrom(session, session.table(into), staged));
        } else {
            session.dialect()
                    .merge(session, target, staged, keys, session.options().texts(TableOutput.MERGE_RULE));
        }
    }

    /** Names the line, or else the suspected sources. A failure that is not about a row is thrown as it is. */
    private BadDataException blame(SQLException failure, List<StagedRows> tasks, String suspects) throws SQLException {
        if (!Refusals.isAboutARow(failure)) {
            throw failure;
        }
        try {
            session.execute("ROLLBACK TO SAVEPOINT millrace_start");
            if (session.dialect().canRollBack(session, into)) {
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
        return Refusals.at(suspects.isEmpty() ? "a row of the input" : suspects, failure, target);
    }

    /** Halves the rows until one is left. A half that is accepted stays in the table, since a later row may collide with it. */
    private String bisect(StagedRows rows, SQLException failure) throws SQLException {
        String all = rows.from(session);
        long low = Long.parseLong(
                session.query("SELECT MIN(" + Staging.PLACE + ") FROM " + all).get(0));
        long high = Long.parseLong(
                session.query("SELECT MAX(" + Staging.PLACE + ") FROM " + all).get(0));
        while (low <= high) {
            long middle = (low + high) >>> 1;
            if (!failsAlike(all + " AND " + new StagedRows.Range(low, middle).on(Staging.PLACE), failure)) {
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
        session.execute("SAVEPOINT millrace_probe");
        boolean alike = false;
        try {
            apply(staged);
        } catch (SQLException e) {
            session.execute("ROLLBACK TO SAVEPOINT millrace_probe");
            alike = Refusals.areAlike(e, failure);
        }
        session.execute("RELEASE SAVEPOINT millrace_probe");
        return alike;
    }
}
