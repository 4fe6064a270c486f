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

/** One run into a table. Its control session holds the load's lock and makes the commit. The tasks have their own sessions. */
final class TableLoad implements Output.Load {
    private final Session control;
    private final Target target;
    private final TaskWriters writers;

    /** This load's staging tables, and those of a commit that it finishes for an earlier owner name. */
    private final Set<Staging> locked = new HashSet<>();

    private @Nullable StagedRowsCheck resumeCheck;

    TableLoad(Session control, TableOutput.Mode mode, Output.Job job) throws SQLException {
        this.control = control;
        control.dialect().checkMode(control.options(), mode);
        control.dialect().prepareToWrite(control);
        Staging staging = Staging.of(job.owner(), control.options().get(Target.TABLE));
        lock(staging);
        target = Target.of(control, job.schema(), mode);
        writers = new TaskWriters(control, staging, target, job.tasks());
        control.commit();
        if (mode.isDirect() && job.tasks() > 0) {
            target.prepare(control, target.name());
        }
        control.commit();
    }

    private void lock(Staging staging) throws SQLException {
        if (locked.add(staging)) {
            staging.lock(control);
        }
    }

    /** Concurrent merges could deadlock, and would leave it to chance which of two rows with one key wins. */
    @Override
    public boolean isSerial() {
        return target.mode() == TableOutput.Mode.MERGE_DIRECT
                || control.dialect().locksWholeDatabase();
    }

    @Override
    public Output.Writer open(int task) throws IOException {
        return writers.open();
    }

    @Override
    public boolean holds(Data report) throws IOException {
        return !StagedRows.areIn(report)
                || Session.call(() -> {
                    StagedRows rows = StagedRows.of(report);
                    lock(Staging.containing(rows.table()));
                    if (resumeCheck == null) {
                        resumeCheck = new StagedRowsCheck(control);
                    }
                    boolean whole = resumeCheck.isWhole(rows);
                    control.commit();
                    return whole;
                });
    }

    /** A table that is kept may also hold rows of other tasks, which a commit ignores. */
    @Override
    public void discardAllBut(List<Data> reports) throws IOException {
        Set<String> kept =
                reports.stream().map(report -> StagedRows.of(report).table()).collect(Collectors.toSet());
        drop(table -> !kept.contains(table));
    }

    private void drop(Predicate<String> unwanted) throws IOException {
        writers.close();
        resumeCheck = null;
        Session.run(() -> {
            control.rollBack();
            for (Staging staging : locked) {
                staging.dropIf(control, unwanted);
            }
            control.commit();
        });
    }

    @Override
    public Data commit(List<Data> reports) throws IOException {
        writers.close();
        if (!reports.isEmpty()) {
            Session.run(StagedRows.areIn(reports.get(0)) ? () -> commitStaged(reports) : this::finishDirect);
        }
        // The receipt stays for as long as a journal may ask for this commit again.
        drop(table -> !Receipt.isReceipt(table));
        return Data.NONE;
    }

    private void commitStaged(List<Data> reports) throws SQLException, IOException {
        List<StagedRows> tasks = reports.stream().map(StagedRows::of).toList();
        for (StagedRows rows : tasks) {
            lock(Staging.containing(rows.table()));
        }
        new TableCommit(control, target, tasks).run();
    }

    private void finishDirect() throws SQLException {
        TableCommit.begin(control);
        control.execute(TableOutput.AFTER_LOAD);
        control.commit();
    }

    @Override
    public void close() throws IOException {
        try (control) {
            writers.close();
        }
    }
}
