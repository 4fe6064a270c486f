package dev.millrace.databases;

import dev.millrace.api.Numbers;
import dev.millrace.api.load.Output;
import dev.millrace.api.page.BadDataException;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** Moves the staged rows of a run into the target, once, however often it is run. The package's description has the protocol. */
final class TableCommit {
    private final Session session;
    private final Dialect dialect;
    private final Target target;
    private final List<StagedRows> tasks;
    private final Receipt receipt;

    TableCommit(Session session, Target target, List<StagedRows> tasks) {
        this.session = session;
        this.target = target;
        this.tasks = tasks;
        dialect = session.dialect();
        receipt = Receipt.of(session, tasks.get(0));
    }

    /** Begins a transaction at the isolation that the config asks for. */
    static void begin(Session session) throws SQLException {
        session.commit();
        if (session.options().isSet(TableOutput.ISOLATION)) {
            session.dialect().isolate(session, session.options().get(TableOutput.ISOLATION));
        }
    }

    void run() throws SQLException, IOException {
        if (receipt.read() == Receipt.State.COMMITTED) {
            return;
        }
        StagedRowsCheck check = new StagedRowsCheck(session);
        for (StagedRows rows : tasks) {
            if (!check.isWhole(rows)) {
                requireProofOfCommit();
                return;
            }
        }
        receipt.create();
        try {
            begin(session);
            publish();
            session.commit();
        } catch (SQLException e) {
            throw refusal(SqlErrors.failure(e));
        } catch (BadDataException e) {
            throw refusal(e);
        }
    }

    /** Decides a commit whose staged rows are incomplete. It returns only if there is proof that they were committed. */
    private void requireProofOfCommit() throws SQLException, IOException {
        // In a database without advisory locks, the commit of a killed run may have ended since the receipt was read.
        session.commit();
        Receipt.State state = receipt.read();
        if (state == Receipt.State.COMMITTED) {
            return;
        }
        List<String> tables = session.tables();
        if (state == Receipt.State.NOT_COMMITTED
                || (dialect.hasTransactionalDdl()
                        && tables.contains(tasks.get(0).table()))) {
            throw new Output.Refused(
                    "the staged rows are gone, because their tables were dropped or the server crashed;"
                            + " they were not committed to " + target.name() + ", so run the load again");
        }
        // Version 1, whose reports name no sources, marked a commit on MySQL by deleting one staged row.
        Optional<StagedRows> marked =
                firstWithRows().filter(rows -> rows.sources().isEmpty() && tables.contains(rows.table()));
        if (dialect.hasTransactionalDdl()
                || marked.isEmpty()
                || marked.get().countNow(session) != marked.get().count() - 1) {
            throw new Output.InDoubt(
                    "the staging tables of an unfinished commit are gone, and nothing shows whether its "
                            + Numbers.count(
                                    tasks.stream().mapToLong(StagedRows::count).sum(), "row") + " reached "
                            + target.name()
                            + "; look for them in that table");
        }
        // The mark is about to be dropped with its table, so the receipt takes over the proof.
        receipt.createCommitted();
    }

    private Optional<StagedRows> firstWithRows() {
        return tasks.stream().filter(rows -> rows.count() > 0).findFirst();
    }

    /** Asks the server what became of the commit. If it cannot be asked, the outcome stays open for the next run. */
    private IOException refusal(IOException failure) {
        try {
            session.rollBack();
            if (receipt.read() == Receipt.State.COMMITTED) {
                // MySQL commits before any DDL, also before one that then fails.
                return new IOException(
                        "the rows are loaded, and the next run will not repeat them; but after_load failed: "
                                + failure.getMessage());
            }
        } catch (SQLException e) {
            failure.addSuppressed(e);
            return failure;
        }
        Output.Refused refused = new Output.Refused(String.valueOf(failure.getMessage()));
        refused.initCause(failure);
        return refused;
    }

    private void publish() throws SQLException, IOException {
        boolean swaps = target.mode() == TableOutput.Mode.REPLACE && !dialect.hasTransactionalDdl();
        Staging staging = Staging.containing(tasks.get(0).table());
        String into = swaps ? staging.newName() : target.name();
        if (target.mode() == TableOutput.Mode.REPLACE) {
            dialect.checkReplaceable(session, target.name());
            if (!swaps) {
                dialect.dropTable(session, target.name());
            }
        }
        target.prepare(session, into);
        new Transfer(session, target, into).run(tasks, () -> {
            if (swaps) {
                boolean exists = session.tables().contains(target.name());
                dialect.swap(session, into, target.name(), exists ? Optional.of(staging.newName()) : Optional.empty());
            }
            receipt.recordCommit();
            invalidateStagedRows();
            session.execute(TableOutput.AFTER_LOAD);
        });
    }

    /** Makes sure that the rows cannot be committed again, even if the receipt is lost. */
    private void invalidateStagedRows() throws SQLException {
        Optional<StagedRows> marked = firstWithRows();
        if (dialect.hasTransactionalDdl()) {
            session.execute("DROP TABLE " + session.table(tasks.get(0).table()));
        } else if (marked.isPresent()) {
            dialect.deleteSome(session, marked.get().from(session));
        }
    }
}
