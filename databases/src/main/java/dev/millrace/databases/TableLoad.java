package dev.millrace.databases;

import dev.millrace.bulk.Data;
import dev.millrace.bulk.Output;
import dev.millrace.records.Page;
import dev.millrace.records.PageWriter;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** One run into a table. Each task has a session and a transaction of its own; one more session makes the commit. */
final class TableLoad implements Output.Load {
    private static final String STAGED = "staged";
    private static final String ROWS = "rows";

    private final Session control;
    private final Dialect dialect;
    private final TableOutput.Mode mode;
    private final Staging staging;
    private final Target target;
    private final List<String> keys;

    TableLoad(Session control, TableOutput.Mode mode, Output.Job job) throws SQLException {
        this.control = control;
        this.mode = mode;
        dialect = control.dialect();
        staging = Staging.of(job.owner(), control.options().get(Target.TABLE));
        dialect.prepareToWrite(control);
        // The server may still be at work on the commit of a run that was killed.
        dialect.lock(control, staging.prefix());
        control.connection().commit();
        target = Target.of(control, job.schema(), mode == TableOutput.Mode.REPLACE);
        keys = mode.merges() ? target.mergeKeys(control) : List.of();
        if (mode.isDirect() && job.tasks() > 0) {
            createIfMissing();
            control.execute(TableOutput.BEFORE_LOAD);
        }
        control.connection().commit();
    }

    private void createIfMissing() throws SQLException {
        if (!target.exists()) {
            target.create(control, target.table());
        }
    }

    /** Merges side by side could deadlock, and would let any of two rows win. */
    @Override
    public boolean isSerial() {
        return mode == TableOutput.Mode.MERGE_DIRECT;
    }

    @Override
    public Output.Writer open(int task) throws IOException {
        Session session = Session.open(dialect, control.options());
        try {
            return Session.attempt(() -> new TaskWriter(session));
        } catch (IOException e) {
            session.close();
            throw e;
        }
    }

    private final class TaskWriter implements Output.Writer {
        private final Session session;
        private final String table;
        private final PageWriter pages;
        private final AtomicLong rows = new AtomicLong();

        TaskWriter(Session session) throws SQLException {
            this.session = session;
            dialect.prepareToWrite(session);
            boolean direct = mode == TableOutput.Mode.INSERT_DIRECT;
            table = direct ? target.name() : staging.create(session, target, mode.merges());
            pages = dialect.writer(
                    session,
                    session.table(table),
                    direct ? target.names() : Staging.columns(target.columns().size()),
                    target.columns());
        }

        @Override
        public Step encode(Page page) throws IOException {
            rows.addAndGet(page.size());
            Step step = pages.encode(page);
            return () -> inTargetsNames(step);
        }

        @Override
        public void finish() throws IOException {
            inTargetsNames(pages::finish);
            Session.attempt(() -> {
                if (mode == TableOutput.Mode.MERGE_DIRECT) {
                    apply(session, target.table(), table);
                    drop(session, table);
                }
                session.connection().commit();
                return true;
            });
        }

        /** A message about a staging table's column names the column that the user knows. */
        private void inTargetsNames(Step step) throws IOException {
            try {
                step.write();
            } catch (IOException e) {
                throw new IOException(Pattern.compile("millrace_(\\d{1,4})\\b")
                        .matcher(String.valueOf(e.getMessage()).replace(table, target.name()))
                        .replaceAll(column -> Matcher.quoteReplacement(target.names()
                                .get(Integer.parseInt(column.group(1))
                                        % target.columns().size()))));
            }
        }

        @Override
        public Data report() {
            return mode.isDirect() ? Data.NONE : new Data(Map.of(STAGED, table, ROWS, rows.get()));
        }

        @Override
        public void close() throws IOException {
            session.close();
        }
    }

    @Override
    public boolean holds(Data report) throws IOException {
        return !report.has(STAGED)
                || Session.attempt(() -> staging.list(control).contains(report.text(STAGED)) && isWhole(report));
    }

    private boolean isWhole(Data report) throws SQLException {
        return Staging.count(control, report.text(STAGED)) == report.number(ROWS);
    }

    @Override
    public void discardAllBut(List<Data> reports) throws IOException {
        Set<String> kept = reports.stream().map(report -> report.text(STAGED)).collect(Collectors.toSet());
        Session.attempt(() -> {
            control.connection().rollback();
            for (String table : staging.list(control)) {
                if (!kept.contains(table)) {
                    drop(control, table);
                }
            }
            control.connection().commit();
            return true;
        });
    }

    private static void drop(Session session, String table) throws SQLException {
        session.execute("DROP TABLE IF EXISTS " + session.table(table));
    }

    @Override
    public Data commit(List<Data> reports) throws IOException {
        if (!reports.isEmpty() && !Session.attempt(() -> wasCommitted(reports))) {
            try {
                control.connection().rollback();
                if (control.options().isSet(TableOutput.ISOLATION)) {
                    control.execute("SET TRANSACTION ISOLATION LEVEL "
                            + control.options().get(TableOutput.ISOLATION));
                }
                if (!mode.isDirect()) {
                    publish(reports);
                }
                control.execute(TableOutput.AFTER_LOAD);
            } catch (SQLException e) {
                // MySQL commits before any DDL, also before one that then fails.
                if (!dialect.hasTransactionalDdl() && Session.attempt(() -> wasCommitted(reports))) {
                    throw new IOException(
                            "the rows are loaded, and the next run will not repeat them; but after_load failed: "
                                    + Session.describe(e));
                }
                throw new Output.Refused(Session.describe(e));
            }
            Session.attempt(() -> {
                try {
                    control.connection().commit();
                } catch (SQLException e) {
                    // A constraint that waits for the commit has spoken. After any other failure the outcome is
                    // unknown.
                    if (String.valueOf(e.getSQLState()).matches("(23|40).*")) {
                        throw new Output.Refused(Session.describe(e));
                    }
                    throw e;
                }
                return true;
            });
        }
        discardAllBut(List.of());
        return Data.NONE;
    }

    /** The commit's own transaction drops the staging tables or, where it cannot, takes a row out of the first that has one. */
    private boolean wasCommitted(List<Data> reports) throws SQLException {
        control.connection().rollback();
        if (mode.isDirect()) {
            return false;
        }
        Optional<Data> marked = firstWithRows(reports);
        return !staging.list(control)
                        .containsAll(reports.stream()
                                .map(report -> report.text(STAGED))
                                .toList())
                || (!dialect.hasTransactionalDdl() && marked.isPresent() && !isWhole(marked.get()));
    }

    private static Optional<Data> firstWithRows(List<Data> reports) {
        return reports.stream().filter(report -> report.number(ROWS) > 0).findFirst();
    }

    private void publish(List<Data> reports) throws SQLException {
        boolean swaps = mode == TableOutput.Mode.REPLACE && !dialect.hasTransactionalDdl();
        String into = swaps ? control.table(staging.newName()) : target.table();
        if (swaps) {
            dialect.checkReplaceable(control, target.name());
        }
        if (mode == TableOutput.Mode.REPLACE && !swaps) {
            drop(control, target.name());
        }
        if (!target.exists()) {
            target.create(control, into);
        }
        if (mode == TableOutput.Mode.TRUNCATE_INSERT) {
            control.execute("DELETE FROM " + into);
        }
        control.execute(TableOutput.BEFORE_LOAD);
        for (Data report : reports) {
            if (!isWhole(report)) {
                throw new SQLException("the server has restarted, and lost the staged rows; run the load again");
            }
            apply(control, into, report.text(STAGED));
            if (dialect.hasTransactionalDdl()) {
                drop(control, report.text(STAGED));
            }
        }
        if (swaps) {
            String aside = control.tables().contains(target.name())
                    ? target.table() + " TO " + control.table(staging.newName()) + ", "
                    : "";
            control.execute("RENAME TABLE " + aside + into + " TO " + target.table());
        }
        Optional<Data> marked = firstWithRows(reports);
        if (!dialect.hasTransactionalDdl() && marked.isPresent()) {
            control.execute("DELETE FROM " + control.table(marked.get().text(STAGED)) + " LIMIT 1");
        }
    }

    private void apply(Session session, String into, String staged) throws SQLException {
        if (mode.merges()) {
            dialect.checkMergeKeys(session, target, keys);
            dialect.merge(
                    session,
                    target,
                    session.table(staged),
                    keys,
                    session.options().texts(TableOutput.MERGE_RULE));
        } else {
            session.execute(target.insertFrom(session, into, session.table(staged)));
        }
    }

    @Override
    public void close() throws IOException {
        control.close();
    }
}
