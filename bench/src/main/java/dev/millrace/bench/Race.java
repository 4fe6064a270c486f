package dev.millrace.bench;

import dev.millrace.api.Deadline;
import dev.millrace.testkit.HdfsCluster;
import dev.millrace.testkit.KafkaBroker;
import dev.millrace.testkit.Output;
import dev.millrace.testkit.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Gives Millrace and a peer the same work in turn. A time runs from the start of the process until all can be read. */
record Race(Path scratch, int runs) {
    private static final int LINES = 3_000_000;

    /** Flume's defaults are slow. */
    private static final int FEWER_LINES = 300_000;

    /** On the local disk Flume holds back some 4 KiB until it closes the file, so a time ends this many lines early. */
    private static final int HELD_BACK = 50;

    private static final Duration LAST_LINES = Duration.ofSeconds(3);

    private static final int PARTITIONS = 4;
    private static final List<String> WORKLOADS = List.of(
            "tail-memory", "tail-file", "tail-defaults", "kafka-hdfs", "kafka-defaults", "bulk-csv", "kafka-parquet");

    /** One run in an empty folder. */
    interface Work {
        Cost by(Tool tool, Path home) throws Exception;
    }

    void run(List<String> wanted) throws Exception {
        for (String workload : wanted.isEmpty() ? WORKLOADS : wanted) {
            switch (workload) {
                case "tail-memory" ->
                    compare(workload, Tool.FLUME, tail("memory", LINES, flow -> flow.tuned(1_000_000)));
                case "tail-file" -> compare(workload, Tool.FLUME, tail("file", LINES, flow -> flow.tuned(1_000_000)));
                case "tail-defaults" -> compare(workload, Tool.FLUME, tail("memory", FEWER_LINES, flow -> flow));
                case "kafka-hdfs" -> compare(workload, Tool.FLUME, kafka(LINES, flow -> flow.tuned(100_000)));
                case "kafka-defaults" ->
                    compare(
                            workload,
                            Tool.FLUME,
                            kafka(
                                    FEWER_LINES,
                                    flow -> flow.with(
                                            "channels.c.", "capacity = 10000", "transactionCapacity = 1000")));
                case "bulk-csv" -> compare(workload, Tool.EMBULK, CsvLoad.of(scratch, LINES));
                case "kafka-parquet" -> ParquetFlow.compare(scratch, runs);
                default -> throw new IOException("the workloads are " + WORKLOADS);
            }
        }
    }

    private void compare(String workload, Tool peer, Work work) throws Exception {
        Map<Tool, List<Cost>> costs = new EnumMap<>(Tool.class);
        for (int run = 0; run < runs; run++) {
            for (Tool tool : List.of(Tool.MILLRACE, peer)) {
                Path home = Files.createTempDirectory(scratch, "run");
                new ProcessBuilder("sync").start().waitFor();
                costs.computeIfAbsent(tool, any -> new ArrayList<>()).add(work.by(tool, home));
                Scratch.delete(home);
            }
        }
        List<Cost> medians = costs.values().stream().map(Cost::median).toList();
        System.out.printf(
                Locale.ROOT,
                "%-15s millrace %s | %-6s %s | %.1fx%n",
                workload,
                medians.get(0),
                peer,
                medians.get(1),
                medians.get(1).wall() / medians.get(0).wall());
    }

    private Work tail(String channel, int lines, UnaryOperator<Flow> settings) throws IOException {
        Path log = LogLines.append(Files.createTempDirectory(scratch, "in").resolve("log"), 0, lines);
        return (tool, home) -> {
            Output output = Output.local(home.resolve("out"));
            return drain(
                    tool, home, settings.apply(Flow.of(channel, output.uri()).tailing(log)), output, lines);
        };
    }

    private static Work kafka(int lines, UnaryOperator<Flow> settings) {
        String topic = topicOf(lines, LogLines::line);
        return (tool, home) -> {
            Output output = HdfsCluster.shared().newFolder();
            Cost cost = drain(
                    tool,
                    home,
                    settings.apply(Flow.of("memory", output.uri())
                            .reading(KafkaBroker.shared().address(), topic, Scratch.name())),
                    output,
                    lines);
            output.fileSystem().delete(output.path(""), true);
            return cost;
        };
    }

    static String topicOf(int events, IntFunction<String> bodies) {
        String topic = KafkaBroker.shared().newTopic(PARTITIONS);
        for (int from = 0; from < events; from += FEWER_LINES) {
            KafkaBroker.shared()
                    .send(
                            topic,
                            PARTITIONS,
                            IntStream.range(from, Math.min(events, from + FEWER_LINES))
                                    .mapToObj(bodies)
                                    .toList());
        }
        return topic;
    }

    /** Runs an agent until all lines have arrived, and checks them. */
    static Cost drain(Tool tool, Path home, Flow flow, Output output, int lines)
            throws IOException, InterruptedException {
        try (Run agent = Run.agent(tool, home, flow)) {
            Cost cost = agent.until(
                    () -> LogLines.haveArrived(output, lines - HELD_BACK),
                    Duration.ofMillis(output.uri().startsWith("file:") ? 50 : 200));
            Deadline patience = Deadline.in(LAST_LINES);
            agent.until(() -> patience.hasPassed() || LogLines.haveArrived(output, lines));
            agent.stop();
            LogLines.check(output, lines);
            return cost;
        }
    }
}
