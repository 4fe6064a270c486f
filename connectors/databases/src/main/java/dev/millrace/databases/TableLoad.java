package dev.millrace.databases;

import dev.millrace.api.load.Data;
import dev.millrace.api.load.Output;
import java.io.IOException;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One run into a table. Its own session holds the job's lock and makes the commit; the tasks have others. */
final class TableLoad implements Output.Load {
    private final Session control;
    private final TableOutput.Mode mode;
    private final Target target;
    private final List<String> keys;
    private final TaskWriters writers;

    /** This job's staging tables, and those of a commit that it finishes for an earlier name of the job. */
    private final Set<Staging> locked = new HashSet<>();

    private @Nullable StagedRowsCheck resumeCheck;

    TableLoad(Session control, TableOutput output, Output.Job job) throws SQLException {
        this.control = control;
        mode = output.mode();
        control.dialect().prepareToWrite(control);
        Staging staging = Staging.of(job.owner(), control.options().get(Target.TABLE));
        lock(staging);
        target = Target.of(control, job.schema(), mode == TableOutput.Mode.REPLACE);
        keys = mode.merges() ? target.mergeKeys(control) : List.of();
        writers = new TaskWriters(output, staging, target, keys, job.tasks());
        if (mode.isDirect() && job.tasks() > 0) {
            if (!target.exists()) {
                target.create(control, target.table());
            }
            control.execute(TableOutput.BEFORE_LOAD);
            if (mode.merges()) {
                control.dialect().checkMergeKeys(control, target, keys);
            }
        }
        control.connection().commit();
    }

    /** The server may still be at work on the commit of a run that was killed. */
    private void lock(Staging staging) throws SQLException {
        if (locked.add(staging)) {
            control.dialect().lock(control, staging.prefix());
            control.connection().commit();
        }
    }

    /** Merges side by side could deadlock, and would let any of two rows win. */
    @Override
    public boolean isSerial() {
        return mode == TableOutput.Mode.MERGE_DIRECT;
    }

    @Override
    public Output.Writer open(int task) throws IOException {
        return writers.open();
    }

    @Override
    public boolean holds(Data report) throws IOException {
        return !StagedRows.areIn(report)
                || Session.attempt(() -> {
                    StagedRows rows = StagedRows.of(report);
                    lock(Staging.containing(rows.table()));
                    if (resumeCheck == null) {
                        resumeCheck = new StagedRowsCheck(control);
                    }
                    boolean whole = resumeCheck.isWhole(rows);
                    control.connection().commit();
                    return whole;
                });
    }

    /** A table that is kept may also hold rows of other tasks, which a commit passes over. */
    @Override
    public void discardAllBut(List<Data> reports) throws IOException {
        Set<String> kept =
                reports.stream().map(report -> StagedRows.of(report).table()).collect(Collectors.toSet());
        drop(table -> !kept.contains(table));
    }

    private void drop(Predicate<String> unwanted) throws IOException {
        writers.close();
        resumeCheck = null;
        Session.attempt(() -> {
            control.connection().rollback();
            for (Staging staging : locked) {
                for (String table : staging.list(control)) {
                    if (unwanted.test(table)) {
                        Staging.drop(control, table);
                    }
                }
            }
            control.connection().commit();
            return true;
        });
    }

    @Override
    public Data commit(List<Data> reports) throws IOException {
        writers.close();
        if (!reports.isEmpty()) {
            Session.attempt(() -> {
                if (!StagedRows.areIn(reports.get(0))) {
                    TableCommit.begin(control);
                    control.execute(TableOutput.AFTER_LOAD);
                    control.connection().commit();
                } else {
                    List<StagedRows> tasks =
                            reports.stream().map(StagedRows::of).toList();
                    for (StagedRows rows : tasks) {
                        lock(Staging.containing(rows.table()));
                    }
                    new TableCommit(control, mode, target, keys, tasks).run();
                }
                return true;
            });
        }
        // The receipt stays for as long as a journal may ask for this commit again.
        drop(table -> !Receipt.isReceipt(table));
        return Data.NONE;
    }

    @Override
    public void close() throws IOException {
        try (control) {
            writers.close();
        }
    }
}
