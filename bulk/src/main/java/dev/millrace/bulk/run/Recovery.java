package dev.millrace.bulk.run;

import dev.millrace.api.load.Output;
import dev.millrace.bulk.LoadConfig;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Deals with the journal of a run that was cut short. The caller holds the job's lock. */
final class Recovery {
    /** A commit that recovery has finished. */
    record Finished(RunRecord run, Outcome outcome) {}

    private final Job job;

    /** Whether the user has asked, with {@code cleanup}, to give up what cannot be finished. */
    private final boolean mayGiveUp;

    private Recovery(Job job, boolean mayGiveUp) {
        this.job = job;
        this.mayGiveUp = mayGiveUp;
    }

    /** Finishes an unfinished commit. Where going on could lose or repeat rows, it fails and keeps the journal. */
    static Optional<Finished> beforeRun(Job job) throws IOException {
        return new Recovery(job, false).recover();
    }

    /** Finishes an unfinished commit if that is possible. Otherwise it frees the job, and says what may be repeated. */
    static void forCleanup(Job job) throws IOException {
        new Recovery(job, true).recover();
    }

    private Optional<Finished> recover() throws IOException {
        Optional<Path> journal = job.findJournal();
        Optional<RunRecord> earlier = journal.isPresent() ? RunRecord.read(journal.get()) : Optional.empty();
        return earlier.isPresent() ? finish(journal.get(), earlier.get()) : Optional.empty();
    }

    private Optional<Finished> finish(Path journal, RunRecord earlier) throws IOException {
        LoadConfig config = job.config();
        boolean isReachable = job.isStaged() && job.hasDestinationOf(earlier);
        if (!earlier.committed() && !isReachable) {
            throw new IOException("an earlier run has not finished its commit to " + earlier.destination()
                    + "; run once with that output, and then with this one. If that destination is gone for good, delete "
                    + journal + ", and the next run loads those rows again");
        }
        job.note("Finishing the commit of an earlier run");
        RunRecord run = earlier;
        List<String> parts = List.of();
        if (isReachable) {
            try (Output.Load load = job.begin(config, run.schema(), run.tasks().size(), job.ownerOf(run))) {
                try {
                    run = run.committed() ? run : job.commitOutput(load, run, journal);
                } catch (Output.Refused e) {
                    job.note("That commit was refused, so its load is to be done again: " + e.getMessage());
                    discard(config, load, run);
                    return Optional.empty();
                } catch (Output.InDoubt e) {
                    giveUp(load, run, e);
                    job.deleteJournal(journal);
                    discard(config, load, run);
                    return Optional.empty();
                }
                load.discardAllBut(List.of());
                parts = load.files();
            }
        }
        Optional<Path> rejects = job.publishRejects(config, run);
        job.advance(run.diff());
        checkLastStep(run.version() == 1 ? config.input().lastStep() : run.lastStep());
        job.deleteJournal(journal);
        return Optional.of(new Finished(run, run.outcome(parts, rejects, true)));
    }

    private void giveUp(Output.Load load, RunRecord run, Output.InDoubt doubt) throws IOException {
        if (!mayGiveUp) {
            throw new IOException(
                    "an earlier run's commit can be neither proved nor finished: " + doubt.getMessage()
                            + ". `millrace cleanup` with the same options gives it up, and the next run then loads its rows again");
        }
        load.rollBack(run.outputReports());
        job.warn("gave up a commit that could not be proved: " + doubt.getMessage()
                + ". The next run loads its rows again. Any of them that had reached " + run.destination()
                + " and could not be taken back will be repeated, so look for them first");
    }

    private void discard(LoadConfig config, Output.Load load, RunRecord run) throws IOException {
        job.deleteResumeFile();
        load.discardAllBut(List.of());
        new RejectFiles(config.rejectFolder(), job.ownerOf(run)).discardAllBut(List.of());
    }

    /**
     * Running the step now could remove rows that have arrived since and were never loaded. Going on without it could load
     * the same rows again. Only the user can tell which rows it should apply to.
     */
    private void checkLastStep(Optional<String> step) throws IOException {
        if (step.isPresent() && !mayGiveUp) {
            throw new IOException("an earlier run's rows are loaded, but its " + step.get()
                    + " may not have run. Apply it by hand to the rows that were loaded, and then run `millrace cleanup` with"
                    + " the same options. Until then no run starts, since it could load those rows again");
        }
        step.ifPresent(name -> job.warn("an earlier run's rows are loaded, and cleanup does not run its " + name
                + ". Unless that has been applied to those rows, the next run may load them again"));
    }
}
