package dev.millrace.databases;

import dev.millrace.api.load.Data;
import dev.millrace.api.load.Output;
import dev.millrace.api.page.Cells;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.Page;
import java.io.Closeable;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Opens the writers of a load's tasks. A task is one transaction, on a session that it hands on to a later task if it
 * succeeds. In a load of many tasks the staging table is handed on too, so there are only as many as tasks run at once.
 */
final class TaskWriters implements Closeable {
    /** Up to this many tasks have a table each, which spares the commit from picking out each task's rows. */
    private static final int FEW_TASKS = 32;

    /** A direct merge scans its staging table for each task, so it begins another after this many rows. */
    private static final int DIRECT_MERGE_ROWS = 10_000;

    /** A session, and the staging table that it fills. One task uses it at a time. */
    private static final class PooledSession {
        final Session session;

        @Nullable
        String table;

        long nextSource;
        long nextInRange;
        long rows;

        PooledSession(Session session) {
            this.session = session;
        }
    }

    private final Dialect dialect;
    private final Session control;
    private final Staging staging;
    private final Target target;
    private final boolean sharesTables;
    private final Deque<PooledSession> idle = new ConcurrentLinkedDeque<>();

    TaskWriters(Session control, Staging staging, Target target, int tasks) {
        this.control = control;
        dialect = control.dialect();
        this.staging = staging;
        this.target = target;
        sharesTables = tasks > FEW_TASKS;
    }

    Output.Writer open() throws IOException {
        PooledSession used = idle.poll();
        PooledSession pooled = used != null ? used : new PooledSession(control.openAnother());
        return pooled.session.handOver(() -> {
            if (used == null) {
                dialect.prepareToWrite(pooled.session);
            }
            return target.mode() == TableOutput.Mode.INSERT_DIRECT
                    ? new DirectWriter(pooled)
                    : new StagingWriter(pooled);
        });
    }

    /** Closes the sessions that no task is using. */
    @Override
    public void close() throws IOException {
        for (PooledSession pooled = idle.poll(); pooled != null; pooled = idle.poll()) {
            pooled.session.close();
        }
    }

    private static long[] lines(Page page) {
        long[] lines = new long[page.size()];
        Arrays.setAll(lines, page::line);
        return lines;
    }

    /** The transaction of one task. */
    private abstract class TaskWriter implements Output.Writer {
        final PooledSession pooled;
        final Session session;
        final RowWriter rows;
        private boolean committed;

        TaskWriter(PooledSession pooled, RowWriter.Destination into) throws SQLException {
            this.pooled = pooled;
            session = pooled.session;
            rows = dialect.writer(into);
        }

        /** Does what remains before the transaction commits. */
        abstract void complete() throws SQLException, IOException;

        @Override
        public void finish() throws IOException {
            rows.finish();
            Session.run(this::complete);
            Session.run(session::commit);
            committed = true;
        }

        @Override
        public void close() throws IOException {
            if (committed) {
                idle.push(pooled);
            } else {
                session.close();
            }
        }
    }

    private final class DirectWriter extends TaskWriter {
        private volatile String source = "";

        DirectWriter(PooledSession pooled) throws SQLException {
            super(
                    pooled,
                    new RowWriter.Destination(pooled.session, target, target.name(), target.names(), target.columns()));
        }

        @Override
        public Step encode(Page page) throws IOException {
            source = page.source();
            return rows.encode(page, lines(page));
        }

        @Override
        void complete() throws SQLException, IOException {
            try {
                dialect.checkDeferredConstraints(session);
            } catch (SQLException e) {
                throw RowErrors.isRowError(e) ? RowErrors.at(source, e, target) : SqlErrors.failure(e);
            }
        }
    }

    /** Gives a pooled session a staging table for its next task. */
    private RowWriter.Destination stagingTable(PooledSession pooled) throws SQLException {
        if (pooled.table != null && target.mode().isDirect() && (!sharesTables || pooled.rows > DIRECT_MERGE_ROWS)) {
            Staging.drop(pooled.session, pooled.table);
            pooled.table = null;
        }
        if (pooled.table == null || !sharesTables) {
            // Some databases, such as H2, take one lock for all DDL, and wait only a moment for it.
            synchronized (this) {
                pooled.table = staging.create(pooled.session, target);
            }
            pooled.nextSource = 0;
            pooled.nextInRange = 0;
            pooled.rows = 0;
        }
        TargetColumn origin = new TargetColumn(
                Staging.ORIGIN,
                new Field(Staging.ORIGIN, ColumnType.LONG),
                "BIGINT",
                TargetColumn.Kind.WHOLE,
                target.columns().get(0).times());
        return new RowWriter.Destination(
                pooled.session,
                target,
                pooled.table,
                Stream.concat(Staging.columns(target.columns().size()).stream(), Stream.of(Staging.ORIGIN))
                        .toList(),
                Stream.concat(target.columns().stream(), Stream.of(origin)).toList());
    }

    private final class StagingWriter extends TaskWriter {
        private final Map<String, Integer> sources = new LinkedHashMap<>();
        private long count;
        private Data report = Data.NONE;

        StagingWriter(PooledSession pooled) throws SQLException {
            super(pooled, stagingTable(pooled));
        }

        @Override
        public Step encode(Page page) throws IOException {
            long[] lines = lines(page);
            long source = register(page) << Staging.LINE_BITS;
            Cells origins = new Cells(ColumnType.LONG, lines.length);
            for (int row = 0; row < lines.length; row++) {
                origins.setLong(row, source | lines[row]);
            }
            return rows.encode(
                    page.with(Stream.concat(page.columns().stream(), Stream.of(origins))
                            .toList()),
                    lines);
        }

        /** Counts a page's rows, and gives the number of its source. */
        private synchronized long register(Page page) {
            count += page.size();
            sources.putIfAbsent(page.source(), sources.size());
            return pooled.nextSource + Objects.requireNonNull(sources.get(page.source()));
        }

        @Override
        synchronized void complete() throws SQLException, IOException {
            String table = Objects.requireNonNull(pooled.table);
            long firstSource = pooled.nextSource;
            pooled.nextSource += sources.size();
            pooled.rows += count;
            Optional<StagedRows.Range> range = Optional.empty();
            if (sharesTables) {
                long end =
                        dialect.rangeEnd(session, session.table(table), (pooled.nextSource << Staging.LINE_BITS) - 1);
                range = Optional.of(new StagedRows.Range(pooled.nextInRange, end));
                pooled.nextInRange = end + 1;
            }
            StagedRows staged = new StagedRows(table, count, List.copyOf(sources.keySet()), firstSource, range);
            if (target.mode().isDirect()) {
                new Transfer(session, target, target.name()).run(List.of(staged), () -> {});
            } else {
                report = staged.report();
            }
        }

        @Override
        public Data report() {
            return report;
        }
    }
}
