package dev.millrace.bulk.run;

import dev.millrace.api.config.Node;
import dev.millrace.api.load.Data;
import dev.millrace.api.load.Input;
import dev.millrace.api.load.Output;
import dev.millrace.bulk.LoadConfig;
import dev.millrace.bulk.input.ConfigInput;
import dev.millrace.bulk.input.FileInput;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** One run of a config, all or nothing. The package's description has the protocol. */
public final class Coordinator {
    private final Job job;
    private final Meter meter;

    public Coordinator(RunFiles files, Function<Node.Mapping, LoadConfig> reader, Meter meter, Messages messages) {
        this.job = new Job(files, reader, messages);
        this.meter = meter;
    }

    public Outcome run() throws IOException {
        try (Closeable lock = job.lock()) {
            Optional<Recovery.Finished> earlier = Recovery.beforeRun(job);
            LoadConfig config = job.config();
            boolean incremental = job.files().isIncremental();
            try (Input.Plan plan =
                    config.input().plan(incremental ? Input.Purpose.INCREMENTAL_RUN : Input.Purpose.FULL_RUN)) {
                if (config.input() instanceof FileInput files) {
                    files.refuseOwnOutput(plan, config.output(), incremental);
                }
                // A diff already accounts for the earlier commit, and a load that replaces it repeats nothing.
                if (earlier.isPresent() && !incremental && job.guarantee() == Output.Guarantee.STAGED) {
                    if (hasSameRows(earlier.get().run(), config, plan)) {
                        job.note("That was this load, so nothing is read again");
                        meter.add(earlier.get().run().counts());
                        return earlier.get().outcome();
                    }
                    job.note("The input may have changed since that run, so this run loads it too");
                }
                return Attempt.run(job, config, plan, meter, earlier.isPresent());
            }
        }
    }

    /** Only two inputs can show that their rows are unchanged: files by their sizes and times, and rows in the config. */
    private boolean hasSameRows(RunRecord run, LoadConfig config, Input.Plan plan) {
        List<Data> tasks = plan.tasks();
        return run.input().equals(job.inputDigest(run.version()))
                && (config.input() instanceof ConfigInput || tasks.stream().allMatch(task -> task.has("modified")))
                && run.tasks().stream()
                        .map(result -> Job.canonical(result.task()))
                        .toList()
                        .equals(tasks.stream().map(Job::canonical).toList());
    }

    /** Finishes or gives up an unfinished commit, and drops what a failed run has left. */
    public void cleanUp() throws IOException {
        try (Closeable lock = job.lock()) {
            Recovery.forCleanup(job);
            LoadConfig config = job.config();
            Optional<RunRecord> failed = job.readResumeFile();
            String owner = failed.map(job::ownerOf).orElse(job.owner());
            if (job.isStaged()) {
                config.output().discardStaged(owner);
            }
            new RejectFiles(config.rejectFolder(), owner).discardAllBut(List.of());
            job.deleteResumeFile();
            job.note(
                    failed.isPresent()
                            ? "Dropped the failed run"
                            : "Nothing is left staged, and the next run can start");
        }
    }
}
