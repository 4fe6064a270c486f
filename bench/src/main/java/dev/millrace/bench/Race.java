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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Gives Millrace and a peer the same work in turn. A time runs from the start of the process until all can be read. */
record Race(Path scratch, int runs) {
    private static final int LINES = 3_000_000;

    /** Flume's defaults are slow. */
    private static final int FEWER_LINES = 300_000;

    /** On the local disk Flume holds back some 4 KiB until it closes the file, so a time ends this many lines early. */
    private static final int HELD_BACK = 50;

    private static final Duration LAST_LINES = Duration.ofSeconds(3);

    private static final int PARTITIONS = 4;
    private static final int ORDERS = 5_000_000;

    /** The conversions beside DuckDB, as the format that is read and the one that is written. */
    private static final List<String> CONVERSIONS =
            List.of("csv-csv", "csv-parquet", "jsonl-csv", "jsonl-parquet", "parquet-csv", "parquet-parquet");

    private static final List<String> WORKLOADS = Stream.of(
                    List.of("kafka-parquet"),
                    CONVERSIONS,
                    List.of(
                            "tail-memory",
                            "tail-file",
                            "tail-defaults",
                            "kafka-hdfs",
                            "kafka-defaults",
                            "bulk-csv",
                            "into-kafka"))
            .flatMap(List::stream)
            .toList();

    /** One run in an empty folder. */
    interface Work {
        Cost by(Tool tool, Path home) throws Exception;
    }

    void run(List<String> wanted) throws Exception {
        Orders orders = new Orders(scratch, ORDERS);
        for (String workload : wanted.isEmpty() ? WORKLOADS : wanted) {
            if (CONVERSIONS.contains(workload)) {
                String[] formats = workload.split("-", -1);
                compare(workload, List.of(Tool.DUCKDB), new Conversion(orders, formats[0], formats[1]));
                continue;
            }
            switch (workload) {
                case "tail-memory" ->
                    compare(workload, List.of(Tool.FLUME), tail("memory", LINES, flow -> flow.tuned(1_000_000)));
                case "tail-file" ->
                    compare(workload, List.of(Tool.FLUME), tail("file", LINES, flow -> flow.tuned(1_000_000)));
                case "tail-defaults" ->
                    compare(workload, List.of(Tool.FLUME), tail("memory", FEWER_LINES, flow -> flow));
                case "kafka-hdfs" -> compare(workload, List.of(Tool.FLUME), kafka(LINES, flow -> flow.tuned(100_000)));
                case "kafka-defaults" ->
                    compare(
                            workload,
                            List.of(Tool.FLUME),
                            kafka(
                                    FEWER_LINES,
                                    flow -> flow.with(
                                            "channels.c.", "capacity = 10000", "transactionCapacity = 1000")));
                case "bulk-csv" -> compare(workload, List.of(Tool.EMBULK), CsvLoad.of(scratch, LINES));
                case "kafka-parquet" -> compare(workload, List.of(Tool.FLINK, Tool.SPARK), ParquetFlow.of(orders));
                case "into-kafka" -> intoKafka();
                default -> throw new IOException("the workloads are " + WORKLOADS);
            }
        }
    }

    private void compare(String workload, List<Tool> peers, Work work) throws Exception {
        Map<String, Trial> trials = new LinkedHashMap<>();
        Stream.concat(Stream.of(Tool.MILLRACE), peers.stream())
                .forEach(tool -> trials.put(tool.toString(), home -> work.by(tool, home)));
        compare(workload, trials);
    }

    /** One side of a comparison, which runs in an empty folder. */
    private interface Trial {
        Cost run(Path home) throws Exception;
    }

    /** Runs the sides in turn, and prints their medians and how many times as fast the first one is. */
    private void compare(String workload, Map<String, Trial> trials) throws Exception {
        Map<String, List<Cost>> costs = new LinkedHashMap<>();
        for (int run = 0; run < runs; run++) {
            for (Map.Entry<String, Trial> trial : trials.entrySet()) {
                Path home = Files.createTempDirectory(scratch, "run");
                new ProcessBuilder("sync").start().waitFor();
                costs.computeIfAbsent(trial.getKey(), any -> new ArrayList<>())
                        .add(trial.getValue().run(home));
                Scratch.delete(home);
            }
        }
        double first = Cost.median(costs.values().iterator().next()).wall();
        costs.forEach((side, all) -> System.out.printf(
                Locale.ROOT,
                "%-16s %-16s %s %6.2fx%n",
                workload,
                side,
                Cost.median(all),
                Cost.median(all).wall() / first));
    }

    /** Compares the Kafka sink with itself, in transactions and without them. */
    private void intoKafka() throws Exception {
        Path log = LogLines.append(Files.createTempDirectory(scratch, "in").resolve("log"), 0, LINES);
        Map<String, Trial> trials = new LinkedHashMap<>();
        for (String mode : List.of("required", "off")) {
            trials.put(mode.equals("off") ? "no transactions" : "transactions", home -> {
                String topic = KafkaBroker.shared().newTopic(PARTITIONS);
                Flow flow = Flow.toKafka(KafkaBroker.shared().address(), topic)
                        .tailing(log)
                        .sink("kafka.transactions = " + mode);
                Cost cost = Run.untilTaken(home, flow, LINES);
                KafkaBroker.shared().admin().deleteTopics(List.of(topic)).all().get();
                return cost;
            });
        }
        compare("into-kafka", trials);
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
