package dev.millrace.bulk.run;

import dev.millrace.api.config.Problems;
import dev.millrace.api.load.Data;
import dev.millrace.api.load.Input;
import dev.millrace.api.load.Output;
import dev.millrace.bulk.LoadConfig;
import dev.millrace.bulk.RejectLimit;
import dev.millrace.bulk.SchemaData;
import dev.millrace.records.FilterChain;
import dev.millrace.records.json.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Answers the requests of one job on an executor, with the same {@link TaskRunner} as a local run. It takes a request and a
 * number of threads, and gives a {@link WorkerReply}. Its signatures have only the JDK's types, because the cluster's code
 * is in another class loader. Several threads may call it at once. What it opens stays open until the executor ends.
 */
public final class ClusterWorker implements BiFunction<String, Integer, byte[]> {
    /** The components of the job, which are opened for the first request and serve all later ones. */
    private record Components(LoadConfig config, Input.TaskReader reader, Optional<Writing> writing) {}

    private record Writing(FilterChain filters, Output.Load load, String owner) {}

    private final WorkerContext context;
    private final Path shipped;
    private final List<Problems.Problem> warnings = new CopyOnWriteArrayList<>();
    private @Nullable Components components;

    /** The folder holds the files that the coordinator has shipped, and takes this worker's temporary files. */
    public ClusterWorker(String context, Path shipped) {
        this.context = WorkerContext.decode(context);
        this.shipped = shipped;
    }

    private synchronized Components open() throws IOException {
        if (components == null) {
            LoadConfig config = context.install(shipped, warnings::add);
            Input.TaskReader reader = config.input().attach(TaskRunner.purpose(context.incremental()), context.input());
            components = new Components(
                    config,
                    reader,
                    context.job().isPresent()
                            ? Optional.of(attach(config, reader, context.job().get()))
                            : Optional.empty());
        }
        return components;
    }

    private Writing attach(LoadConfig config, Input.TaskReader reader, Output.Job planned) throws IOException {
        FilterChain filters = FilterChain.bind(config.options(), reader.schema());
        if (!SchemaData.encode(filters.schema().fields())
                .equals(SchemaData.encode(planned.schema().fields()))) {
            throw new IOException("the input's columns have changed since the run was planned; run again");
        }
        Output.Job job = new Output.Job(filters.schema(), planned.tasks(), planned.owner(), planned.incremental());
        return new Writing(filters, config.output().attach(job, context.output()), job.owner());
    }

    @Override
    public byte[] apply(String request, Integer threads) {
        try {
            try {
                Components open = open();
                Data data = Data.of(Json.parse(request));
                return open.writing().isPresent()
                        ? runTask(open, open.writing().get(), TaskSpec.of(data), threads)
                        : new WorkerReply(open.reader().survey(data), Counts.NONE, warnings, Optional.empty())
                                .encode(Optional.empty());
            } catch (IOException | RuntimeException e) {
                return new WorkerReply(Data.NONE, Counts.NONE, warnings, Optional.of(WorkerReply.Failure.of(e)))
                        .encode(Optional.empty());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private byte[] runTask(Components open, Writing writing, TaskSpec spec, int threads) throws IOException {
        Meter meter = new Meter();
        RejectLimit limit = open.config().rejectLimit();
        TaskRunner runner = new TaskRunner(
                open.reader(),
                writing.filters(),
                writing.load(),
                new RejectFiles(shipped, writing.owner()),
                limit,
                meter);
        List<TaskResult> results = new ArrayList<>();
        try {
            runner.run(List.of(spec), threads, (task, result) -> results.add(result));
        } catch (IOException e) {
            // The coordinator reports too many rejected rows, and needs those rows for it.
            if (meter.counts().rejected() <= limit.count()) {
                deleteRejects(runner);
                throw e;
            }
        }
        try {
            Data result = results.isEmpty()
                    ? Data.NONE
                    : Data.NONE
                            .with("input", results.get(0).input())
                            .with("output", results.get(0).output());
            return new WorkerReply(result, meter.counts(), warnings, Optional.empty()).encode(rejects(runner));
        } finally {
            deleteRejects(runner);
        }
    }

    private static Optional<Path> rejects(TaskRunner runner) {
        return runner.stagedRejects().values().stream()
                .filter(path -> !path.isEmpty())
                .findAny()
                .map(Path::of);
    }

    private static void deleteRejects(TaskRunner runner) throws IOException {
        Optional<Path> file = rejects(runner);
        if (file.isPresent()) {
            Files.delete(file.get());
        }
    }
}
