package dev.millrace.databases;

import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Data;
import dev.millrace.api.load.Output;
import dev.millrace.api.page.Cells;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.Page;
import java.io.Closeable;
import java.io.IOException;
import java.sql.SQLException;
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
    private static final class Slot {
        final Session session;

        @Nullable
        String table;

        long nextSource;
        long nextInRange;
        long rows;

        Slot(Session session) {
            this.session = session;
        }
    }

    private final Dialect dialect;
    private final Settings options;
    private final TableOutput.Mode mode;
    private final Staging staging;
    private final Target target;
    private final List<String> keys;
    private final boolean sharesTables;
    private final Deque<Slot> idle = new ConcurrentLinkedDeque<>();

    TaskWriters(TableOutput output, Staging staging, Target target, List<String> keys, int tasks) {
        dialect = output.dialect();
        options = output.options();
        mode = output.mode();
        this.staging = staging;
        this.target = target;
        this.keys = keys;
        sharesTables = tasks > FEW_TASKS;
    }

    Output.Writer open() throws IOException {
        Slot used = idle.poll();
        Slot slot = used != null ? used : new Slot(Session.open(dialect, options));
        try {
            return Session.attempt(() -> {
                if (used == null) {
                    dialect.prepareToWrite(slot.session);
                }
                return mode == TableOutput.Mode.INSERT_DIRECT ? new DirectWriter(slot) : new StagingWriter(slot);
            });
        } catch (IOException | RuntimeException e) {
            slot.session.close();
            throw e;
        }
    }

    /** Closes the sessions that no task is using. */
    @Override
    public void close() throws IOException {
        for (Slot slot = idle.poll(); slot != null; slot = idle.poll()) {
            slot.session.close();
        }
    }

    private static long[] lines(Page page) {
        long[] lines = new long[page.size()];
        for (int row = 0; row < lines.length; row++) {
            lines[row] = page.line(row);
        }
        return lines;
    }

    /** The transaction of one task. */
    private abstract class TaskWriter implements Output.Writer {
        final Slot slot;
        final Session session;
        final RowWriter rows;
        private boolean committed;

        TaskWriter(Slot slot, RowWriter.Receiver into) throws SQLException {
            this.slot = slot;
            session = slot.session;
            rows = dialect.writer(session, target, into);
        }

        /** The last work of the transaction. */
        abstract void complete() throws SQLException, IOException;

        @Override
        public void finish() throws IOException {
            rows.finish();
            committed = Session.attempt(() -> {
                complete();
                session.connection().commit();
                return true;
            });
        }

        @Override
        public void close() throws IOException {
            if (committed) {
                idle.push(slot);
            } else {
                session.close();
            }
        }
    }

    private final class DirectWriter extends TaskWriter {
        private volatile String source = "";

        DirectWriter(Slot slot) throws SQLException {
            super(slot, new RowWriter.Receiver(target.name(), target.names(), target.columns()));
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
                throw Refusals.isAboutARow(e) ? Refusals.at(source, e, target) : Session.failure(e);
            }
        }
    }

    /** Gives the slot a staging table for its next task. */
    private RowWriter.Receiver stagingTable(Slot slot) throws SQLException {
        if (slot.table != null && mode.isDirect() && (!sharesTables || slot.rows > DIRECT_MERGE_ROWS)) {
            Staging.drop(slot.session, slot.table);
            slot.table = null;
        }
        if (slot.table == null || !sharesTables) {
            slot.table = staging.create(slot.session, target, mode.merges());
            slot.nextSource = 0;
            slot.nextInRange = 0;
            slot.rows = 0;
        }
        TargetColumn place = new TargetColumn(
                Staging.PLACE,
                new Field(Staging.PLACE, ColumnType.LONG),
                "BIGINT",
                TargetColumn.Kind.WHOLE,
                target.columns().get(0).times());
        return new RowWriter.Receiver(
                slot.table,
                Stream.concat(Staging.columns(target.columns().size()).stream(), Stream.of(Staging.PLACE))
                        .toList(),
                Stream.concat(target.columns().stream(), Stream.of(place)).toList());
    }

    private final class StagingWriter extends TaskWriter {
        private final Map<String, Integer> sources = new LinkedHashMap<>();
        private long count;
        private Data report = Data.NONE;

        StagingWriter(Slot slot) throws SQLException {
            super(slot, stagingTable(slot));
        }

        @Override
        public Step encode(Page page) throws IOException {
            long[] lines = lines(page);
            long source = register(page) << Staging.LINE_BITS;
            Cells places = new Cells(ColumnType.LONG, lines.length);
            for (int row = 0; row < lines.length; row++) {
                places.setLong(row, source | lines[row]);
            }
            return rows.encode(
                    page.with(Stream.concat(page.columns().stream(), Stream.of(places))
                            .toList()),
                    lines);
        }

        /** Counts a page's rows, and gives the number of its source. */
        private synchronized long register(Page page) {
            count += page.size();
            sources.putIfAbsent(page.source(), sources.size());
            return slot.nextSource + Objects.requireNonNull(sources.get(page.source()));
        }

        @Override
        synchronized void complete() throws SQLException, IOException {
            String table = Objects.requireNonNull(slot.table);
            long firstSource = slot.nextSource;
            slot.nextSource += sources.size();
            slot.rows += count;
            Optional<StagedRows.Range> range = Optional.empty();
            if (sharesTables) {
                long end = dialect.rangeEnd(session, session.table(table), (slot.nextSource << Staging.LINE_BITS) - 1);
                range = Optional.of(new StagedRows.Range(slot.nextInRange, end));
                slot.nextInRange = end + 1;
            }
            StagedRows staged = new StagedRows(table, count, List.copyOf(sources.keySet()), firstSource, range);
            if (mode.isDirect()) {
                new Transfer(session, target, target.name(), keys).run(List.of(staged), () -> true);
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
