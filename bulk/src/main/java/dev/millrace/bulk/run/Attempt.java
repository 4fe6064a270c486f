package dev.millrace.bulk.run;

import dev.millrace.api.Deadline;
import dev.millrace.api.load.Data;
import dev.millrace.api.load.Input;
import dev.millrace.api.load.Output;
import dev.millrace.api.page.BadDataException;
import dev.millrace.bulk.LoadConfig;
import dev.millrace.bulk.Names;
import dev.millrace.bulk.RejectLimit;
import dev.millrace.records.FilterChain;
import dev.millrace.records.json.Json;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** The tasks and the commit of one run. The caller holds the job's lock. */
final class Attempt {
    private static final Duration RESUME_INTERVAL = Duration.ofSeconds(1);

    private final Job job;
    private final LoadConfig config;
    private final Input.Plan plan;
    private final FilterChain filters;
    private final Output.Load load;
    private final Meter meter;
    private final String owner;
    private final RejectFiles rejects;
    private final String digest;
    private final Optional<String> lastStep;
    private final String started = RunRecord.STAMP.format(Instant.now());
    private final SortedMap<Integer, TaskResult> done = new TreeMap<>();
    private Deadline nextSave = Deadline.in(Duration.ZERO);

    private Attempt(
            Job job,
            LoadConfig config,
            Input.Plan plan,
            FilterChain filters,
            Output.Load load,
            Meter meter,
            String owner) {
        this.job = job;
        this.config = config;
        this.plan = plan;
        this.filters = filters;
        this.load = load;
        this.meter = meter;
        this.owner = owner;
        rejects = new RejectFiles(config.rejectFolder(), owner);
        digest = Names.digest(Json.text(config.options().node().plain()));
        lastStep = config.input().lastStep();
    }

    static Outcome run(Job job, LoadConfig config, Input.Plan plan, Meter meter, boolean finishedEarlierCommit)
            throws IOException {
        Optional<RunRecord> failed = job.readResumeFile();
        // What a failed run has staged can be found only under the owner that it had then.
        String owner = failed.filter(job::hasDestinationOf).map(job::ownerOf).orElse(job.owner());
        try (FilterChain filters = FilterChain.bind(config.options(), plan.schema());
                Output.Load load =
                        job.begin(config, filters.schema(), plan.tasks().size(), owner)) {
            Attempt attempt = new Attempt(job, config, plan, filters, load, meter, owner);
            if (failed.isPresent()) {
                attempt.resume(failed.get());
            }
            return attempt.run(finishedEarlierCommit);
        }
    }

    private Outcome run(boolean finishedEarlierCommit) throws IOException {
        discardAllBut(List.copyOf(done.values()));
        meter.expect(plan.bytes());
        try {
            save();
            runTasks();
            save();
            return commit(finishedEarlierCommit);
        } catch (IOException | RuntimeException e) {
            try (Closeable tidyUp = this::giveUp) {
                throw e;
            }
        }
    }

    private void runTasks() throws IOException {
        RejectLimit limit = config.rejectLimit();
        Tasks tasks = new Tasks(plan, filters, load, rejects, meter, limit.count());
        List<Integer> open = IntStream.range(0, plan.tasks().size())
                .filter(task -> !done.containsKey(task))
                .boxed()
                .toList();
        try {
            tasks.run(open, config.threads(), this::succeeded);
        } catch (IOException e) {
            // Tasks that the limit has stopped fail too, but the limit is the cause to report.
            if (meter.counts().rejected() <= limit.count()) {
                throw e;
            }
        }
        Optional<String> violation =
                limit.violation(meter.counts().read(), meter.counts().rejected());
        if (violation.isPresent()) {
            SortedMap<Integer, String> staged = new TreeMap<>(tasks.stagedRejects());
            done.forEach((task, result) -> staged.put(task, result.rejects()));
            Optional<Path> file = rejects.publish(started, List.copyOf(staged.values()));
            // A resumed run would only fail on the same rows again.
            done.values().removeIf(result -> result.counts().rejected() > 0);
            throw new BadDataException(violation.get()
                    + file.map(path -> ". The rows and the reasons are in " + path)
                            .orElse(""));
        }
    }

    private void succeeded(int task, TaskResult result) throws IOException {
        done.put(task, result);
        if (nextSave.hasPassed()) {
            save();
            nextSave = Deadline.in(RESUME_INTERVAL);
        }
    }

    private Outcome commit(boolean finishedEarlierCommit) throws IOException {
        List<Data> reports = done.values().stream().map(TaskResult::input).toList();
        Data inputDiff = plan.diff(reports);
        RunRecord prepared = record(new Data(Map.of("in", inputDiff.values())));
        if (job.isStaged()) {
            job.writeJournal(job.journal(), prepared);
        }
        RunRecord run = job.commitOutput(load, prepared, job.journal());
        filters.committed();
        Data lateDiff = plan.committed(reports);
        if (lastStep.isPresent() || !lateDiff.values().isEmpty()) {
            run = run.afterLastStep(inputDiff.plus(lateDiff));
            job.writeJournal(job.journal(), run);
        }
        if (job.isStaged()) {
            load.discardAllBut(List.of());
        }
        Optional<Path> rejectFile = job.publishRejects(config, run);
        job.advance(run.diff());
        job.deleteJournal(job.journal());
        return run.outcome(load.files(), rejectFile, finishedEarlierCommit);
    }

    private void resume(RunRecord failed) throws IOException {
        if (!failed.config().equals(digest) || !job.hasDestinationOf(failed)) {
            job.note("The config has changed since the failed run, so all tasks are done anew");
            return;
        }
        Map<String, TaskResult> earlier = new HashMap<>();
        if (lastStep.isEmpty()) {
            failed.tasks().forEach(result -> earlier.put(Job.canonical(result.task()), result));
        }
        List<Data> tasks = plan.tasks();
        for (int task = 0; task < tasks.size(); task++) {
            TaskResult result = earlier.remove(Job.canonical(tasks.get(task)));
            if (result != null && load.holds(result.output()) && RejectFiles.holds(result)) {
                done.put(task, result);
                meter.add(result.counts());
                meter.advance(result.task().number("size"));
            }
        }
        job.note("Resuming: " + done.size() + " of " + tasks.size() + " tasks are done already");
    }

    private RunRecord record(Data diff) {
        return new RunRecord(
                RunRecord.VERSION,
                Optional.of(owner),
                digest,
                job.inputDigest(RunRecord.VERSION),
                job.destination(),
                started,
                filters.schema(),
                List.copyOf(done.values()),
                diff,
                lastStep,
                false);
    }

    private void save() throws IOException {
        Optional<Path> file = job.files().resume();
        if (file.isPresent()) {
            record(Data.NONE).write(file.get());
        }
    }

    /** What a journal names must stay for the next run to commit. */
    private void giveUp() throws IOException {
        save();
        if (!Files.exists(job.journal())) {
            discardAllBut(job.files().resume().isPresent() ? List.copyOf(done.values()) : List.of());
        }
    }

    private void discardAllBut(List<TaskResult> kept) throws IOException {
        rejects.discardAllBut(kept);
        load.discardAllBut(kept.stream().map(TaskResult::output).toList());
    }
}
