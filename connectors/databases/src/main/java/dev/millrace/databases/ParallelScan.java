package dev.millrace.databases;

import dev.millrace.api.page.Origin;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.PageConsumer;
import java.io.Closeable;
import java.io.IOException;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * Reads a whole PostgreSQL table in ranges of its integer key, over a connection for each thread that asks. All connections
 * share one snapshot, so the rows are those of one moment, as with a single query. MySQL cannot share a snapshot without
 * locking the table.
 */
final class ParallelScan implements Closeable {
    /** A smaller table is read sooner than more connections are made. */
    private static final long MIN_ROWS = 100_000;

    /** A range is held in memory whole, so it has about this many bytes, and at most that many rows. */
    private static final long RANGE_BYTES = 1 << 20;

    private static final long RANGE_ROWS = 10_000;

    private final Session first;
    private final String table;
    private final String key;
    private final long rowsPerRange;
    private final String snapshot;
    private final Queue<Session> idle = new ConcurrentLinkedQueue<>();
    private final Queue<Session> opened = new ConcurrentLinkedQueue<>();

    /** Set once a connection has failed to join, after which the first one does its work. */
    private volatile boolean mayNotJoin;

    private ParallelScan(Session first, String table, String key, long rowsPerRange) throws SQLException {
        this.first = first;
        this.table = table;
        this.key = key;
        this.rowsPerRange = rowsPerRange;
        first.commit();
        first.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; LOCK TABLE " + table + " IN ACCESS SHARE MODE");
        snapshot = first.query("SELECT pg_export_snapshot()").get(0);
    }

    /** Begins a new transaction for the ranges of a table, unless the server's statistics show that it is small. */
    static Optional<ParallelScan> of(Session session, String name, String keyColumn) throws SQLException {
        String table = session.table(name);
        List<String> rowBytes = session.query(
                "SELECT (pg_table_size(oid) / reltuples)::bigint FROM pg_class WHERE oid = ?::regclass AND relkind = 'r' AND reltuples >= "
                        + MIN_ROWS + " AND has_table_privilege(oid, 'SELECT') AND version() LIKE 'PostgreSQL%'",
                table);
        if (rowBytes.isEmpty()) {
            return Optional.empty();
        }
        long rows = Math.max(1, Math.min(RANGE_ROWS, RANGE_BYTES / (Long.parseLong(rowBytes.get(0)) + 1)));
        return Optional.of(new ParallelScan(session, table, session.dialect().quote(keyColumn), rows));
    }

    /** Gives a consumer a task for each range, in the order of the keys. */
    void read(String source, RowReader reader, PageConsumer consumer) throws SQLException, IOException {
        long before = 0;
        for (Optional<KeyRange> rest = Optional.of(KeyRange.ALL); rest.isPresent(); before += rowsPerRange) {
            KeyRange range;
            synchronized (this) {
                range = rest.get().head(first, table, key, rowsPerRange);
            }
            String sql = "SELECT * FROM " + table + " WHERE " + range.condition(key) + " ORDER BY " + key;
            Origin origin = new Origin.Counted(source, before);
            consumer.add(() -> Session.call(() -> readRange(sql, reader, origin)));
            rest = range.rest();
        }
    }

    private Page readRange(String sql, RowReader reader, Origin origin) throws SQLException, IOException {
        Session own = idle.poll();
        own = own != null || mayNotJoin ? own : join();
        if (own == null) {
            synchronized (this) {
                return query(first, sql, reader, origin);
            }
        }
        Page page = query(own, sql, reader, origin);
        idle.add(own);
        return page;
    }

    private static Page query(Session session, String sql, RowReader reader, Origin origin)
            throws SQLException, IOException {
        try (Statement statement = session.connection().createStatement()) {
            return reader.readPage(statement.executeQuery(sql), origin);
        }
    }

    /**
     * Returns null if the server allows no further connection, or a proxy has led it to another server. It does not wait for
     * the table's lock, since it could then queue behind a statement that waits for the first connection.
     */
    private @Nullable Session join() {
        try {
            Session session = first.openAnother();
            opened.add(session);
            session.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SET TRANSACTION SNAPSHOT '" + snapshot
                    + "'; LOCK TABLE " + table + " IN ACCESS SHARE MODE NOWAIT");
            return session;
        } catch (SQLException | IOException e) {
            mayNotJoin = true;
            return null;
        }
    }

    @Override
    public void close() throws IOException {
        mayNotJoin = true;
        for (Session session : opened) {
            Session.run(() -> session.connection().abort(Runnable::run));
        }
    }
}
