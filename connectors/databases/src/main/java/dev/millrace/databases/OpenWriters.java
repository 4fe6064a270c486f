package dev.millrace.databases;

import dev.millrace.api.Deadline;
import dev.millrace.api.Scheduler;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;

/**
 * Keeps an incremental read of a PostgreSQL table from passing over rows that are committed late. A transaction can take an id, and
 * commit after another has committed a higher one. A read between the two commits would move the watermark past the first row for good.
 *
 * <p>So the read notes the highest committed value, waits for the transactions that are writing to the table at that moment, and then
 * reads up to that value. A statement locks the table before it takes an id, so no lower id can be committed afterwards. The wait holds
 * no lock, and so delays no writer.
 */
final class OpenWriters {
    static final Setting<Duration> WAIT = Setting.of(
                    "wait_for_writers",
                    ValueType.SECONDS,
                    "How long an incremental run waits for the open transactions that have written to its `table`, before it fails. With 0 it does not wait, and may miss their rows.")
            .byDefault(600);

    private static final Duration POLL = Duration.ofMillis(100);
    private static final Duration QUIET = Duration.ofSeconds(5);

    /** This session's own locks name the tables behind a view or a partitioned table. Lower ids than 16384 are the system's tables. */
    private static final String WRITERS = """
            SELECT DISTINCT writer.virtualtransaction
            FROM pg_locks writer JOIN pg_locks own USING (database, relation) JOIN pg_class ON pg_class.oid = relation
            WHERE own.pid = pg_backend_pid() AND relkind IN ('r', 'p') AND relation >= 16384
              AND writer.mode = 'RowExclusiveLock' AND writer.granted AND writer.pid IS DISTINCT FROM own.pid""";

    private static final String STILL_OPEN = """
            SELECT DISTINCT coalesce('process ' || pid, 'a prepared transaction') FROM pg_locks
            WHERE virtualtransaction = ANY (string_to_array(?, ',')) ORDER BY 1""";

    private OpenWriters() {}

    /**
     * Whether a read can wait. The user's own statements work on all rows that the query's transaction sees, so with them no row may be
     * left for the next run. Other servers that speak this protocol, some under PostgreSQL's name and an old version, have no such locks.
     */
    static boolean canBeAwaited(Session session) throws SQLException {
        Settings options = session.options();
        return session.dialect() instanceof Postgres
                && options.isSet(TableInput.TABLE)
                && !options.get(WAIT).isZero()
                && !options.isSet(TableInput.BEFORE_SELECT)
                && !options.isSet(TableInput.AFTER_SELECT)
                && session.query("SELECT version()").get(0).matches("(?s)PostgreSQL (9|\\d\\d).*");
    }

    /** Waits for the transactions that are now writing to the tables that the session's transaction has read, and ends that transaction. */
    static void await(Session session) throws SQLException, IOException {
        Settings options = session.options();
        String writers = String.join(",", session.query(WRITERS));
        // This ends the transaction, and keeps the polls from holding a snapshot.
        session.connection().setAutoCommit(true);
        Deadline end = Deadline.in(options.get(WAIT));
        Deadline quiet = Deadline.in(QUIET);
        boolean hasTold = false;
        while (true) {
            List<String> open = session.query(STILL_OPEN, writers);
            if (open.isEmpty()) {
                session.connection().setAutoCommit(false);
                return;
            }
            String who =
                    "the uncommitted writes to " + options.get(TableInput.TABLE) + " of " + String.join(", ", open);
            if (end.hasPassed() || Thread.currentThread().isInterrupted()) {
                throw new IOException("gave up waiting for " + who
                        + ". Loading now could miss their rows for good; run again later, or raise " + WAIT.key());
            }
            if (!hasTold && quiet.hasPassed()) {
                options.warn(TableInput.TABLE, "waiting for " + who);
                hasTold = true;
            }
            Scheduler.system().sleep(POLL);
        }
    }
}
