package dev.millrace.bench;

import dev.millrace.api.Deadline;
import dev.millrace.api.config.Node;
import dev.millrace.api.config.Origin;
import dev.millrace.api.config.Registry;
import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Input;
import dev.millrace.api.sink.Sink;
import dev.millrace.api.sink.SinkWriter;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.DuckDb;
import dev.millrace.testkit.Events;
import dev.millrace.testkit.SinkHarness;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/** Makes many small commits to an Iceberg table, and shows how long they take and how many files compaction leaves. */
final class SmallCommits {
    private static final int COMMITS = 1000;
    private static final int PARTITIONS = 10;
    private static final int SAMPLE = 100;
    private static final int FEW_FILES = 5;
    private static final Duration QUIET = Duration.ofSeconds(10);

    private SmallCommits() {}

    static void run(Path scratch) throws Exception {
        Path records = Files.writeString(
                scratch.resolve("records.yml"),
                "parser: {type: csv, columns: [{name: id, type: long}, {name: part, type: long}]}");
        Path warehouse = scratch.resolve("warehouse");
        Sink sink = Components.create(
                Sink.class,
                "iceberg",
                "table=bench.small",
                "records=" + records,
                "partitionBy=part",
                "catalog.warehouse=" + warehouse,
                "compactAfter=" + QUIET.toSeconds());
        SinkHarness context = new SinkHarness();
        List<Long> nanos = new ArrayList<>();
        try (SinkWriter writer = sink.open(context)) {
            for (int commit = 0; commit < COMMITS; commit++) {
                context.clock().set(Instant.now());
                long began = System.nanoTime();
                writer.write(Events.of(IntStream.range(commit * PARTITIONS, (commit + 1) * PARTITIONS)
                        .mapToObj(id -> id + "," + id % PARTITIONS)
                        .toList()));
                context.commit(writer);
                nanos.add(System.nanoTime() - began);
            }
            for (int from = 0; from < COMMITS; from += SAMPLE) {
                System.out.printf(
                        Locale.ROOT,
                        "commits %4d to %4d: median %5.1f ms%n",
                        from + 1,
                        from + SAMPLE,
                        nanos.subList(from, from + SAMPLE).stream()
                                        .sorted()
                                        .toList()
                                        .get(SAMPLE / 2)
                                / 1e6);
            }
            for (Deadline end = Deadline.in(QUIET.multipliedBy(6));
                    !end.hasPassed() && liveFiles(warehouse).size() > FEW_FILES * PARTITIONS;
                    Thread.sleep(1000)) {
                context.clock().set(Instant.now());
            }
        }
        List<String> files = liveFiles(warehouse);
        String counts = DuckDb.query(
                        "select count(*), count(distinct id) from read_parquet(['" + String.join("','", files) + "'])")
                .get(0);
        System.out.println(files.size() + " files in " + PARTITIONS + " partitions; rows and distinct rows: " + counts);
        if (!counts.equals(COMMITS * PARTITIONS + "|" + COMMITS * PARTITIONS)) {
            throw new IOException("the table does not have each row once");
        }
    }

    /** Asks the loader's input which files the latest snapshot has. */
    private static List<String> liveFiles(Path warehouse) throws IOException {
        Map<String, ?> options =
                Map.of("type", "iceberg", "table", "bench.small", "catalog", Map.of("warehouse", warehouse.toString()));
        Input input = Settings.tree(Node.of(options, Origin.GENERATED), Registry.load(), System.err::println)
                .create(Input.class);
        try (Input.Plan plan = input.plan(Input.Purpose.PREVIEW)) {
            return plan.tasks().stream()
                    .map(task -> task.text("path").replaceFirst("^file:", ""))
                    .toList();
        }
    }
}
