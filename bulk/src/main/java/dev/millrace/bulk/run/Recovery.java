package dev.millrace.bulk.run;

import dev.millrace.api.load.Output;
import dev.millrace.bulk.LoadConfig;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Deals with the journal of an interrupted run. The caller holds the load's lock. */
record Recovery(LoadState state, Messages messages, Mode mode) {
    /** What recovery does where going on could lose or repeat rows. */
    enum Mode {
        /** It fails, and keeps the journal. */
        BEFORE_RUN,
        /** It deletes the journal, and warns of what may be repeated. */
        CLEANUP
    }

    /** Finishes the commit of an earlier run, if there is one. The result is empty also if that commit was given up. */
    Optional<CommittedRun> recover() throws IOException {
        Optional<Journal> journal = state.findJournal();
        Optional<RunRecord> earlier = journal.isPresent() ? state.read(journal.get()) : Optional.empty();
        return earlier.isPresent() ? finish(journal.get(), earlier.get()) : Optional.empty();
    }

    private Optional<CommittedRun> finish(Journal journal, RunRecord earlier) throws IOException {
        LoadConfig config = state.config();
        RunInfo info = earlier.info();
        RejectFiles rejects = new RejectFiles(config.rejectFolder(), info.owner());
        boolean isReachable = state.isStaged() && state.hasDestinationOf(earlier);
        if (!earlier.committed() && !isReachable) {
            throw new IOException("an earlier run has not finished its commit to "
                    + info.load().destination()
                    + "; run once with that output, and then with this one. If that destination is gone for good, delete "
                    + journal.file() + ", and the next run loads those rows again");
        }
        messages.note("Finishing the commit of an earlier run");
        RunRecord run = earlier;
        List<String> parts = List.of();
        if (isReachable) {
            Output.Job job =
                    new Output.Job(info.schema(), run.tasks().size(), info.owner(), state.files.isIncremental());
            try (Output.Load load = config.output().begin(job)) {
                try {
                    run = run.committed() ? run : journal.commit(load, run);
                } catch (Output.Refused e) {
                    messages.note("That commit was refused, so its load is to be done again: " + e.getMessage());
                    discard(load, rejects);
                    return Optional.empty();
                } catch (Output.InDoubt e) {
                    giveUp(load, run, e);
                    journal.delete();
                    discard(load, rejects);
                    return Optional.empty();
                }
                load.discardAllBut(List.of());
                parts = load.files();
            }
        }
        Optional<Path> rejectFile = rejects.publish(run, messages);
        state.advance(run.diff());
        checkLastStep(run.lastStep());
        journal.delete();
        return Optional.of(new CommittedRun(run, parts, rejectFile));
    }

    private void giveUp(Output.Load load, RunRecord run, Output.InDoubt doubt) throws IOException {
        if (mode != Mode.CLEANUP) {
            throw new IOException(
                    "an earlier run's commit can be neither proved nor finished: " + doubt.getMessage()
                            + ". `millrace cleanup` with the same options gives it up, and the next run then loads its rows again");
        }
        load.rollBack(run.outputReports());
        messages.warn("gave up a commit that could not be proved: " + doubt.getMessage()
                + ". The next run loads its rows again. Any of them that had reached "
                + run.info().load().destination()
                + " and could not be taken back will be repeated, so look for them first");
    }

    private void discard(Output.Load load, RejectFiles rejects) throws IOException {
        state.deleteResumeFile();
        load.discardAllBut(List.of());
        rejects.discardAllBut(List.of());
    }

    /**
     * Running the step now could remove rows that have arrived since and were never loaded. Going on without it could load
     * the same rows again. Only the user can tell which rows it should apply to.
     */
    private void checkLastStep(Optional<String> step) throws IOException {
        if (step.isPresent() && mode != Mode.CLEANUP) {
            throw new IOException("an earlier run's rows are loaded, but its " + step.get()
                    + " may not have run. Apply it by hand to the rows that were loaded, and then run `millrace cleanup` with"
                    + " the same options. Until then no run starts, since it could load those rows again");
        }
        step.ifPresent(name -> messages.warn("an earlier run's rows are loaded, and cleanup does not run its " + name
                + ". Unless that has been applied to those rows, the next run may load them again"));
    }
}
