package dev.millrace.bulk.run;

import dev.millrace.api.Deadline;
import dev.millrace.api.Numbers;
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

/** The coordinator's work for one plan: it resumes or runs the tasks, and commits them. The caller holds the load's lock. */
final class LoadRun {
    private static final Duration RESUME_FILE_INTERVAL = Duration.ofSeconds(1);

    private final LoadState state;
    private final LoadConfig config;
    private final Input.Plan plan;
    private final Output.Load load;
    private final RunInfo info;
    private final Meter meter;
    private final RejectFiles rejects;
    private final Optional<String> lastStep;

    /** The tasks that have succeeded, by their index. */
    private final SortedMap<Integer, TaskResult> done = new TreeMap<>();

    private Deadline nextSave = Deadline.in(Duration.ZERO);

    private LoadRun(LoadState state, LoadConfig config, Input.Plan plan, Output.Load load, RunInfo info, Meter meter) {
        this.state = state;
        this.config = config;
        this.plan = plan;
        this.load = load;
        this.info = info;
        this.meter = meter;
        rejects = new RejectFiles(config.rejectFolder(), info.owner());
        Input input = config.input();
        lastStep = input.lastStep()
                .or(() -> Optional.of("input's update of the diff")
                        .filter(any -> input.givesDiffLate() && state.files.isIncremental()));
    }

    static CommittedRun run(
            LoadState state, LoadConfig config, Input.Plan plan, TaskExecutor executor, Meter meter, Messages messages)
            throws IOException {
        Optional<RunRecord> failed = state.readResumeFile();
        // What a failed run has staged can be found only under the owner that it had then.
        String owner = failed.filter(state::hasDestinationOf)
                .map(run -> run.info().owner())
                .orElse(state.identity.owner());
        List<TaskSpec> tasks = TaskSpec.allOf(plan);
        try (FilterChain filters = FilterChain.bind(config.options(), plan.schema());
                Output.Load load = config.output().begin(job(state, filters, tasks, owner))) {
            RunInfo info = new RunInfo(
                    new LoadIdentity(owner, state.identity.destination(), state.identity.inputDigest()),
                    Names.digest(Json.text(config.options().node().plain())),
                    RunInfo.START_FORMAT.format(Instant.now()),
                    filters.schema());
            LoadRun run = new LoadRun(state, config, plan, load, info, meter);
            if (failed.isPresent()) {
                run.resume(failed.get(), tasks, messages);
            }
            run.discardAllBut(List.copyOf(run.done.values()));
            try {
                run.runTasks(
                        tasks,
                        executor,
                        new TaskExecutor.Work(plan, filters, job(state, filters, tasks, owner), load, new TreeMap<>()));
                return run.commit(filters, messages);
            } catch (IOException | RuntimeException e) {
                // A failure of the abort is added to the first one as suppressed.
                try (Closeable abort = run::abort) {
                    throw e;
                }
            }
        }
    }

    private static Output.Job job(LoadState state, FilterChain filters, List<TaskSpec> tasks, String owner) {
        return new Output.Job(filters.schema(), tasks.size(), owner, state.files.isIncremental());
    }

    /** Counts as done each task that the failed run finished, and whose staged rows still exist. */
    private void resume(RunRecord failed, List<TaskSpec> tasks, Messages messages) throws IOException {
        if (!failed.info().configDigest().equals(info.configDigest()) || !state.hasDestinationOf(failed)) {
            messages.note("The config has changed since the failed run, so all tasks are done anew");
            return;
        }
        Map<String, TaskResult> earlier = new HashMap<>();
        // A last step applies to the rows that this run reads, so with one no earlier read can be reused.
        if (config.input().lastStep().isEmpty()) {
            failed.tasks().forEach(result -> earlier.put(LoadIdentity.canonical(result.task()), result));
        }
        for (TaskSpec spec : tasks) {
            TaskResult result = earlier.remove(LoadIdentity.canonical(spec.task()));
            if (result != null && load.holds(result.output()) && RejectFiles.holds(result)) {
                done.put(spec.index(), result);
                meter.add(result.counts());
                meter.advance(plan.bytes(spec.task()));
            }
        }
        messages.note("Resuming with " + done.size() + " of " + Numbers.count(tasks.size(), "task") + " done");
    }

    private void runTasks(List<TaskSpec> tasks, TaskExecutor executor, TaskExecutor.Work work) throws IOException {
        meter.expect(tasks.stream().mapToLong(spec -> plan.bytes(spec.task())).sum());
        saveResumeFile();
        RejectLimit limit = config.rejectLimit();
        try {
            executor.run(
                    work,
                    tasks.stream()
                            .filter(spec -> !done.containsKey(spec.index()))
                            .toList(),
                    this::succeeded);
        } catch (IOException e) {
            // Tasks that the limit has stopped fail too, but the limit is the cause to report.
            if (meter.counts().rejected() <= limit.count()) {
                throw e;
            }
        }
        Optional<String> violation =
                limit.violation(meter.counts().read(), meter.counts().rejected());
        if (violation.isPresent()) {
            SortedMap<Integer, String> staged = new TreeMap<>(work.stagedRejects());
            done.forEach((task, result) -> staged.put(task, result.rejects()));
            Optional<Path> file = rejects.join(info.started(), staged.values());
            // A resumed run would only fail on the same rows again.
            done.values().removeIf(result -> result.counts().rejected() > 0);
            throw new BadDataException(violation.get()
                    + file.map(path -> ". The rows and the reasons are in " + path)
                            .orElse(""));
        }
        saveResumeFile();
    }

    private void succeeded(int task, TaskResult result) throws IOException {
        done.put(task, result);
        if (nextSave.hasPassed()) {
            saveResumeFile();
            nextSave = Deadline.in(RESUME_FILE_INTERVAL);
        }
    }

    /** Takes steps 3 to 6 of the package's protocol. */
    private CommittedRun commit(FilterChain filters, Messages messages) throws IOException {
        List<Data> reports = done.values().stream().map(TaskResult::input).toList();
        Data inputDiff = plan.diff(reports);
        RunRecord run = record(Data.NONE.with(LoadConfig.IN.key(), inputDiff));
        if (state.isStaged()) {
            state.journal.write(run);
        }
        run = state.journal.commit(load, run);
        filters.committed();
        Data lateDiff = plan.committed(reports);
        if (lastStep.isPresent() || !lateDiff.isEmpty()) {
            run = run.afterLastStep(inputDiff.plus(lateDiff));
            state.journal.write(run);
        }
        if (state.isStaged()) {
            load.discardAllBut(List.of());
        }
        Optional<Path> rejectFile = rejects.publish(run, messages);
        state.advance(run.diff());
        state.journal.delete();
        return new CommittedRun(run, load.files(), rejectFile);
    }

    private RunRecord record(Data diff) {
        return new RunRecord(info, List.copyOf(done.values()), diff, lastStep, false);
    }

    private void saveResumeFile() throws IOException {
        if (state.files.resume().isPresent()) {
            record(Data.NONE).write(state.files.resume().get());
        }
    }

    /** Discards what a failed run has staged, unless the journal or the resume file names it for the next run. */
    private void abort() throws IOException {
        saveResumeFile();
        if (!Files.exists(state.journal.file())) {
            discardAllBut(state.files.resume().isPresent() ? List.copyOf(done.values()) : List.of());
        }
    }

    private void discardAllBut(List<TaskResult> kept) throws IOException {
        rejects.discardAllBut(kept);
        load.discardAllBut(kept.stream().map(TaskResult::output).toList());
    }
}
