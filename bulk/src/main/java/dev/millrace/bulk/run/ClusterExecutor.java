package dev.millrace.bulk.run;

import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Data;
import dev.millrace.api.load.Input;
import dev.millrace.api.load.Output;
import dev.millrace.bulk.LoadConfig;
import dev.millrace.records.json.Json;
import java.io.Closeable;
import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Runs tasks on a cluster. The application starts with the first job, so a run that finds nothing new starts none. */
final class ClusterExecutor implements TaskExecutor {
    /** Opening a file on HDFS or S3 takes about as long as reading this much of one. */
    private static final long BYTES_PER_OPEN = 1 << 20;

    private final Cluster cluster;
    private final LoadConfig config;
    private final LoadState state;
    private final Meter meter;
    private final Messages messages;
    private Cluster.@Nullable Application application;

    /** Throws a config error if the input or the output cannot work on the cluster. */
    ClusterExecutor(Cluster cluster, LoadConfig config, LoadState state, Meter meter, Messages messages)
            throws IOException {
        this.cluster = cluster;
        this.config = config;
        this.state = state;
        this.meter = meter;
        this.messages = messages;
        boolean sharesDisk = cluster.sharesDisk();
        config.input().whyNotRemote(sharesDisk).ifPresent(reason -> refuse(LoadConfig.IN, "input", reason));
        config.output().whyNotRemote(sharesDisk).ifPresent(reason -> refuse(LoadConfig.OUT, "output", reason));
    }

    private void refuse(Setting<?> section, String kind, String reason) {
        throw config.options()
                .section(section)
                .invalid(Settings.TYPE, "this " + kind + " cannot run on a cluster, since " + reason);
    }

    @Override
    public Input.Plan resize(Input.Plan plan) throws IOException {
        plan.split(config.taskBytes(), questions -> survey(plan, questions));
        return new CombinedPlan(plan, config.taskBytes(), Math.min(BYTES_PER_OPEN, config.taskBytes() / 128));
    }

    private List<Data> survey(Input.Plan plan, List<Data> questions) throws IOException {
        Data[] answers = new Data[questions.size()];
        runJob(
                "Split the input",
                plan,
                Optional.empty(),
                Data.NONE,
                questions,
                (index, bytes) -> answers[index] =
                        checked(WorkerReply.decode(bytes, none -> {})).value());
        return List.of(answers);
    }

    @Override
    public void run(Work work, List<TaskSpec> tasks, TaskRunner.Listener listener) throws IOException {
        if (tasks.isEmpty()) {
            return;
        }
        if (work.load().isSerial()) {
            refuse(LoadConfig.OUT, "output", "it takes one task at a time");
        }
        RejectFiles rejectFiles =
                new RejectFiles(config.rejectFolder(), work.job().owner());
        long maxRejected = config.rejectLimit().count();
        List<Data> reports = new ArrayList<>();
        boolean hadOtherAttempts = runJob(
                "Load",
                work.plan(),
                Optional.of(work.job()),
                work.load().share(),
                tasks.stream().map(TaskSpec::toData).toList(),
                (index, bytes) -> {
                    TaskSpec spec = tasks.get(index);
                    try (RejectFiles.Writer rejects = rejectFiles.new Writer()) {
                        WorkerReply reply = checked(WorkerReply.decode(bytes, rejects::copy));
                        work.stagedRejects().put(spec.index(), rejects.finish());
                        meter.add(reply.counts());
                        meter.advance(work.plan().bytes(spec.task()));
                        if (meter.counts().rejected() > maxRejected) {
                            throw new IOException("too many rows were rejected");
                        }
                        Data output = reply.value().data("output");
                        reports.add(output);
                        listener.succeeded(
                                spec.index(),
                                new TaskResult(
                                        spec.task(),
                                        reply.value().data("input"),
                                        output,
                                        reply.counts(),
                                        rejects.path()));
                    }
                });
        work.load().adopt(reports, hadOtherAttempts);
    }

    private WorkerReply checked(WorkerReply reply) throws IOException {
        reply.warnings().forEach(warning -> config.options().problems().warning(warning.origin(), warning.message()));
        if (reply.failure().isPresent()) {
            reply.failure().get().rethrow();
        }
        return reply;
    }

    /** A failure ends the application, so that no attempt stages anything after the run has cleaned up. */
    private boolean runJob(
            String title,
            Input.Plan plan,
            Optional<Output.Job> job,
            Data output,
            List<Data> requests,
            Cluster.Receiver receiver)
            throws IOException {
        if (application == null) {
            application = cluster.start(state.identity.owner(), state.isStaged(), messages);
        }
        try {
            WorkerContext context =
                    WorkerContext.capture(config, application, state.files.isIncremental(), plan.shared(), job, output);
            return application.run(
                    title,
                    context.encode(),
                    requests.stream()
                            .map(request -> Json.text(request.values()))
                            .toList(),
                    receiver);
        } catch (IOException | RuntimeException e) {
            try (Closeable ended = this) {
                throw e;
            }
        }
    }

    @Override
    public void close() throws IOException {
        try (Closeable running = application) {
            application = null;
        }
    }
}
