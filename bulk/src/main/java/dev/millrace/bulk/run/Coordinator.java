package dev.millrace.bulk.run;

import dev.millrace.api.config.Node;
import dev.millrace.api.load.Input;
import dev.millrace.api.load.Output;
import dev.millrace.bulk.LoadConfig;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Runs a load, all or nothing: it locks, recovers, plans, has the tasks run, and commits. The package's description has the protocol. */
public final class Coordinator {
    private final LoadState state;
    private final Meter meter;
    private final Messages messages;

    public Coordinator(RunFiles files, Function<Node.Mapping, LoadConfig> reader, Meter meter, Messages messages) {
        this.state = new LoadState(files, reader);
        this.meter = meter;
        this.messages = messages;
    }

    public Outcome run() throws IOException {
        try (Closeable lock = state.lock()) {
            Optional<CommittedRun> recovered = new Recovery(state, messages, Recovery.Mode.BEFORE_RUN).recover();
            LoadConfig config = state.config();
            try (TaskExecutor executor = TaskExecutor.of(config, state, meter, messages);
                    Input.Plan plan = config.input().plan(TaskRunner.purpose(state.files.isIncremental()))) {
                plan.checkOutput(config.output());
                warnIfDiffIsLost(config.output());
                Input.Plan resized = executor.resize(plan);
                CommittedRun done;
                if (recovered.isPresent() && wouldRepeat(recovered.get().run(), resized)) {
                    done = recovered.get();
                    meter.add(done.run().counts());
                } else {
                    done = LoadRun.run(state, config, resized, executor, meter, messages);
                }
                return new Outcome(
                        done.run().counts(),
                        plan.files(),
                        state.identity.destination(),
                        done.outputFiles(),
                        done.rejectFile(),
                        recovered.isPresent());
            }
        }
    }

    /** A first incremental run that finds files of its own kind may have lost its diff file, and would then repeat their rows. */
    private void warnIfDiffIsLost(Output output) throws IOException {
        Optional<Path> missing = state.files.diff().filter(Files::notExists);
        if (missing.isPresent()) {
            output.earlierFile()
                    .ifPresent(
                            file -> messages.warn(
                                    missing.get() + " does not exist, so this is a first run, but " + file
                                            + " is there already. This run adds its rows beside the earlier files, even if they hold the same rows"));
        }
    }

    /** Whether the plan would add the very rows whose commit recovery has just finished. It tells the user what it finds. */
    private boolean wouldRepeat(RunRecord recovered, Input.Plan plan) {
        // A diff already accounts for the recovered commit, and a load that replaces that commit repeats nothing.
        if (state.files.isIncremental() || state.guarantee != Output.Guarantee.STAGED) {
            return false;
        }
        boolean same = plan.isRepeatable()
                && recovered.info().load().inputDigest().equals(state.identity.inputDigest())
                && recovered.tasks().stream()
                        .map(result -> LoadIdentity.canonical(result.task()))
                        .toList()
                        .equals(plan.tasks().stream()
                                .map(LoadIdentity::canonical)
                                .toList());
        messages.note(
                same
                        ? "That was this load, so nothing is read again"
                        : "The input may have changed since that run, so this run loads it too");
        return same;
    }

    /** Finishes or gives up an unfinished commit, and drops what a failed run has left. */
    public void cleanUp() throws IOException {
        try (Closeable lock = state.lock()) {
            new Recovery(state, messages, Recovery.Mode.CLEANUP).recover();
            LoadConfig config = state.config();
            Optional<RunRecord> failed = state.readResumeFile();
            String owner = failed.map(run -> run.info().owner()).orElse(state.identity.owner());
            if (state.isStaged()) {
                config.output().discardStaged(owner);
            }
            new RejectFiles(config.rejectFolder(), owner).discardAllBut(List.of());
            state.deleteResumeFile();
            messages.note(
                    failed.isPresent()
                            ? "Dropped the failed run"
                            : "Nothing is left staged, and the next run can start");
        }
    }
}
