package dev.millrace.bulk.run;

import dev.millrace.api.Deadline;
import dev.millrace.bulk.Data;
import dev.millrace.bulk.Input;
import dev.millrace.bulk.LoadConfig;
import dev.millrace.bulk.Output;
import dev.millrace.bulk.RejectLimit;
import dev.millrace.records.BadDataException;
import dev.millrace.records.FilterChain;
import dev.millrace.records.Schema;
import dev.millrace.records.config.Node;
import dev.millrace.records.config.YamlReader;
import dev.millrace.records.json.Json;
import dev.millrace.storage.LocalFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * One run of a config, all or nothing.
 *
 * <p>Tasks stage their output. When all have succeeded, a journal records what they staged and the new diff. From then on
 * the run counts as done: if it is cut short, the next one finishes its commit before anything else.
 */
public final class Transaction {
    private static final Duration RESUME_INTERVAL = Duration.ofSeconds(1);
    private static final DateTimeFormatter STAMP =
            DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss-SSS").withZone(ZoneOffset.UTC);

    private final RunFiles files;
    private final Node.Mapping plainConfig;
    private final Function<Node.Mapping, LoadConfig> reader;
    private final Meter meter;
    private final Consumer<String> notes;
    private final String destination;
    private final String owner;
    private final Path journal;

    /** Otherwise a run that was cut short can simply be made again. */
    private final boolean journaled;

    public Transaction(RunFiles files, Function<Node.Mapping, LoadConfig> reader, Meter meter, Consumer<String> notes) {
        this.files = files;
        this.plainConfig = YamlReader.read(files.config());
        this.reader = reader;
        this.meter = meter;
        this.notes = notes;
        Output output = config().output();
        destination = output.destination();
        owner = files.owner(destination);
        journal = files.journal(owner);
        journaled = files.isIncremental() || output.guarantee() == Output.Guarantee.STAGED;
    }

    private LoadConfig config() {
        return reader.apply(plainConfig.merge(files.readDiff()));
    }

    private String inputDigest() {
        return RunFiles.digest(Data.of(plainConfig.plain()).data("in").canonical());
    }

    public Outcome run() throws IOException {
        try (Closeable lock = journaled ? files.lock(journal) : () -> {}) {
            Optional<RunRecord> finished = finishEarlierCommit();
            LoadConfig config = config();
            Output output = config.output();
            try (Input.Plan plan = config.input()
                    .plan(files.isIncremental() ? Input.Purpose.INCREMENTAL_RUN : Input.Purpose.FULL_RUN)) {
                if (!files.isIncremental() && finished.isPresent() && isSameWork(finished.get(), plan)) {
                    notes.accept("That was this load, so nothing is read again");
                    meter.add(finished.get().counts());
                    return outcome(finished.get(), List.of(), true);
                }
                try (FilterChain filters = FilterChain.bind(config.options(), plan.schema());
                        Output.Load load =
                                output.begin(job(filters.schema(), plan.tasks().size()))) {
                    RunRecord run = new Attempt(config, plan, filters, load).run();
                    return outcome(run, load.files(), finished.isPresent());
                }
            }
        }
    }

    private Outcome outcome(RunRecord run, List<String> parts, boolean finishedEarlierCommit) {
        return new Outcome(
                run.counts(),
                run.tasks().stream().map(TaskResult::task).toList(),
                destination,
                parts,
                rejects(config()).published(run.started()),
                finishedEarlierCommit);
    }

    /** Drops what a failed run left. */
    public void cleanUp() throws IOException {
        LoadConfig config = config();
        Output output = config.output();
        try (Closeable lock = journaled ? files.lock(journal) : () -> {}) {
            finishEarlierCommit();
            Optional<RunRecord> failed = resumable();
            if (failed.isPresent() && output.guarantee() != Output.Guarantee.AT_LEAST_ONCE) {
                try (Output.Load load = output.begin(job(failed.get().schema(), 0))) {
                    load.discardAllBut(List.of());
                }
            }
            rejects(config).discardAllBut(List.of());
            notes.accept(failed.isPresent() ? "Dropped the failed run" : "There is no failed run to drop");
            deleteResumeFile();
        }
    }

    private boolean isSameWork(RunRecord run, Input.Plan plan) {
        return run.input().equals(inputDigest())
                && names(run.tasks().stream().map(TaskResult::task).toList()).equals(names(plan.tasks()));
    }

    private static List<String> names(List<Data> tasks) {
        return tasks.stream().map(Data::canonical).toList();
    }

    private Output.Job job(Schema schema, int tasks) {
        return new Output.Job(schema, tasks, owner, files.isIncremental());
    }

    private RejectFiles rejects(LoadConfig config) {
        return new RejectFiles(config.rejectFolder(), owner);
    }

    private Optional<RunRecord> resumable() throws IOException {
        return files.resume().isPresent() ? RunRecord.read(files.resume().get()) : Optional.empty();
    }

    private void deleteResumeFile() throws IOException {
        if (files.resume().isPresent()) {
            Files.deleteIfExists(files.resume().get());
        }
    }

    private Optional<RunRecord> finishEarlierCommit() throws IOException {
        Optional<RunRecord> earlier = RunRecord.read(journal);
        if (earlier.isPresent()) {
            RunRecord run = earlier.get();
            LoadConfig config = config();
            if (!run.destination().equals(destination)) {
                throw new IOException("an earlier run has not finished its commit to " + run.destination()
                        + "; run once with that output, and then with this one");
            }
            notes.accept("Finishing the commit of an earlier run");
            try (Output.Load load =
                    config.output().begin(job(run.schema(), run.tasks().size()))) {
                commit(load, run);
            }
            conclude(config, run, run.diff());
            Optional<String> missed = config.input().lastStep();
            if (missed.isPresent()) {
                throw new IOException("the earlier run's rows are loaded, but its " + missed.get()
                        + " may not have run; see to that before the next run");
            }
        }
        return earlier;
    }

    private Data commit(Output.Load load, RunRecord run) throws IOException {
        try {
            return load.commit(run.outputReports());
        } catch (Output.Refused e) {
            Files.deleteIfExists(journal);
            throw e;
        }
    }

    private void conclude(LoadConfig config, RunRecord run, Data diff) throws IOException {
        rejects(config)
                .publish(
                        run.started(),
                        run.tasks().stream().map(TaskResult::rejects).toList())
                .ifPresent(file -> notes.accept("The rejected rows are in " + file));
        rejects(config).discardAllBut(List.of());
        files.writeDiff(plainConfig, diff);
        deleteResumeFile();
        if (Files.deleteIfExists(journal)) {
            LocalFiles.syncFolder(LocalFiles.parent(journal));
        }
    }

    /** The tasks and the commit of this run. */
    private final class Attempt {
        private final LoadConfig config;
        private final Input.Plan plan;
        private final FilterChain filters;
        private final Output.Load load;
        private final String digest;
        private final String started = STAMP.format(Instant.now());
        private final SortedMap<Integer, TaskResult> done = new TreeMap<>();
        private Deadline nextSave = Deadline.in(Duration.ZERO);

        Attempt(LoadConfig config, Input.Plan plan, FilterChain filters, Output.Load load) {
            this.config = config;
            this.plan = plan;
            this.filters = filters;
            this.load = load;
            digest = RunFiles.digest(Json.text(config.options().node().plain()));
        }

        RunRecord run() throws IOException {
            resume();
            discardAllBut(List.copyOf(done.values()));
            meter.expect(plan.bytes());
            try {
                save();
                runTasks();
                save();
                return commitAll();
            } catch (IOException | RuntimeException e) {
                try (Closeable tidyUp = this::giveUp) {
                    throw e;
                }
            }
        }

        private void runTasks() throws IOException {
            RejectLimit limit = config.rejectLimit();
            Tasks tasks = new Tasks(plan, filters, load, rejects(config), meter, limit.count());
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
                Optional<Path> file = rejects(config).publish(started, List.copyOf(staged.values()));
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

        private RunRecord commitAll() throws IOException {
            List<Data> reports = done.values().stream().map(TaskResult::input).toList();
            Data inputDiff = plan.diff(reports);
            RunRecord run = record(new Data(Map.of("in", inputDiff.values())));
            boolean repeatable = config.output().guarantee() != Output.Guarantee.AT_LEAST_ONCE;
            if (journaled && repeatable) {
                run.write(journal);
            }
            Data outputDiff = commit(load, run);
            filters.committed();
            conclude(
                    config,
                    run,
                    new Data(Map.of(
                            "in", inputDiff.plus(plan.committed(reports)).values(), "out", outputDiff.values())));
            return run;
        }

        private void resume() throws IOException {
            Optional<RunRecord> failed = resumable();
            if (failed.isEmpty()) {
                return;
            }
            Map<String, TaskResult> earlier = new HashMap<>();
            failed.filter(run -> run.config().equals(digest)
                            && config.input().lastStep().isEmpty())
                    .ifPresent(run -> run.tasks()
                            .forEach(result -> earlier.put(result.task().canonical(), result)));
            List<String> tasks = names(plan.tasks());
            for (int task = 0; task < tasks.size(); task++) {
                TaskResult result = earlier.remove(tasks.get(task));
                if (result != null && load.holds(result.output()) && RejectFiles.holds(result)) {
                    done.put(task, result);
                    meter.add(result.counts());
                    meter.advance(result.task().number("size"));
                }
            }
            notes.accept(
                    failed.get().config().equals(digest)
                            ? "Resuming: " + done.size() + " of " + tasks.size() + " tasks are done already"
                            : "The config has changed since the failed run, so all tasks are done anew");
        }

        private RunRecord record(Data diff) {
            return new RunRecord(
                    digest, inputDigest(), destination, started, filters.schema(), List.copyOf(done.values()), diff);
        }

        private void save() throws IOException {
            if (files.resume().isPresent()) {
                record(Data.NONE).write(files.resume().get());
            }
        }

        /** What a journal names must stay for the next run to commit. */
        private void giveUp() throws IOException {
            save();
            if (Files.notExists(journal)) {
                discardAllBut(files.resume().isPresent() ? List.copyOf(done.values()) : List.of());
            }
        }

        private void discardAllBut(List<TaskResult> kept) throws IOException {
            rejects(config).discardAllBut(kept);
            load.discardAllBut(kept.stream().map(TaskResult::output).toList());
        }
    }
}
