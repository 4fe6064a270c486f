package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testkit.Components;
import dev.millrace.testkit.DuckDb;
import dev.millrace.testkit.HdfsCluster;
import dev.millrace.testkit.KafkaBroker;
import dev.millrace.testkit.Output;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** With {@code -Dparquet.events=2000000} the kills hit a flow of that size. */
class ParquetIT extends Commands {
    private static final int EVENTS = Integer.getInteger("parquet.events", 200_000);
    private static final int KILLS = 5;
    private static final long MARCH_5 = 1_709_596_800L;

    private static List<String> orders(int from, int to, int countries) {
        return IntStream.range(from, to)
                .mapToObj(id -> "{\"id\":" + id + ",\"time\":\"" + Instant.ofEpochSecond(MARCH_5 + id % 2 * 86_400L)
                        + "\",\"country\":\"c" + id / 2 % countries + "\",\"amount\":" + id % 100
                        + ".5,\"items\":[\"tea\"]}")
                .toList();
    }

    private static Conf table(Conf conf, Output output, String... more) {
        return conf.sink(
                "k1",
                "hdfs",
                "c1",
                Components.with(
                        List.of(
                                "hdfs.path=" + output.uri() + "/dt=%Y-%m-%d/country=%{country}",
                                "hdfs.fileType=Parquet",
                                "hdfs.timeZone=UTC",
                                "records=" + Path.of("../conf/orders.yml").toAbsolutePath()),
                        more));
    }

    private static Conf topic(String topic, String channel) {
        return new Conf()
                .source(
                        "r1",
                        "kafka",
                        "c1",
                        "kafka.bootstrap.servers=" + KafkaBroker.shared().address(),
                        "kafka.topics=" + topic,
                        "kafka.consumer.group.id=" + topic,
                        "kafka.consumer.auto.offset.reset=earliest")
                .channel("c1", channel, "capacity=10000");
    }

    private long rows(Output output) throws Exception {
        return output.names().stream().noneMatch(name -> name.endsWith(".parquet"))
                ? 0
                : Long.parseLong(DuckDb.query("select count(id) from " + DuckDb.table(output, home.resolve("seen")))
                        .get(0));
    }

    private void expectEachOnce(Output output, int events, int partitions) throws Exception {
        assertThat(output.names()).allMatch(name -> name.endsWith(".parquet"));
        assertThat(DuckDb.query(
                        "select count(*), count(distinct id), sum(amount)::bigint, count(distinct (dt, country)), bool_and(time::date = dt) from "
                                + DuckDb.table(output, home.resolve("final"))))
                .containsExactly(events + "|" + events + "|" + events * 50L + "|" + partitions + "|true");
    }

    @ParameterizedTest
    @ValueSource(strings = {"memory", "file"})
    void aTopicReachesHdfsOnceThroughFiveKills(String channel) throws Exception {
        String topic = KafkaBroker.shared().newTopic(3);
        Output output = HdfsCluster.shared().newFolder();
        Conf conf = table(topic(topic, channel), output, "hdfs.rollInterval=1");
        int killsAmidFiles = 0;
        for (int kill = 0; kill < KILLS; kill++) {
            KafkaBroker.shared().send(topic, 3, orders(EVENTS / KILLS * kill, EVENTS / KILLS * (kill + 1), 5));
            List<String> before = output.names();
            String awaited = kill % 2 == 0 ? ".*/[.].*" : ".*parquet";
            try (AgentProcess agent = AgentProcess.start(home, conf)) {
                agent.until(() ->
                        output.names().stream().anyMatch(name -> !before.contains(name) && name.matches(awaited)));
            }
            killsAmidFiles += output.names().stream().anyMatch(name -> name.contains("/.")) ? 1 : 0;
            assertThat(rows(output)).as("rows in the visible files").isLessThanOrEqualTo(EVENTS / KILLS * (kill + 1L));
        }
        assertThat(killsAmidFiles).isPositive();
        try (AgentProcess agent = AgentProcess.start(home, conf)) {
            agent.until(() -> KafkaBroker.shared().committed(topic) == EVENTS && rows(output) >= EVENTS);
            agent.stop();
        }
        expectEachOnce(output, EVENTS, 10);
    }

    @Test
    void fiveHundredPartitionsFitASmallHeapAndAStopFinishesThem() throws Exception {
        Path log = Files.write(home.resolve("app.log"), orders(0, EVENTS, 250));
        Output output = Output.local(home.resolve("out"));
        try (AgentProcess agent = AgentProcess.start(
                home,
                table(new Conf().tail(log, "c1").channel("c1", "file"), output, "hdfs.idleTimeout=2"),
                "-Xmx512m")) {
            agent.until(() -> rows(output) >= EVENTS);
            agent.stop();
        }
        expectEachOnce(output, EVENTS, 500);
    }

    @Test
    void aSmallChannelNeitherStopsTheFlowNorLimitsTheFiles() throws Exception {
        Path log = Files.write(home.resolve("app.log"), orders(0, 50_000, 1));
        Output output = Output.local(home.resolve("out"));
        try (AgentProcess agent = AgentProcess.start(
                home,
                table(
                        new Conf().tail(log, "c1").channel("c1", "memory", "byteCapacity=1000000"),
                        output,
                        "hdfs.idleTimeout=3"))) {
            agent.until(() -> rows(output) == 50_000);
            agent.stop();
        }
        assertThat(output.names()).hasSize(2);
    }

    @Test
    void guessWritesTheRecordsThatPreviewShowsAndNothingIsCommitted() throws Exception {
        String topic = KafkaBroker.shared().newTopic(1);
        KafkaBroker.shared().send(topic, 1, Files.readAllLines(Path.of("../conf/sample/orders.jsonl")));
        table(topic(topic, "memory"), Output.local(home.resolve("out")), "records=new.yml")
                .writeIn(home);
        assertThat(expect(1, "check -f agent.conf")).contains("new.yml");
        succeed("guess -f agent.conf -n a1 -o new.yml");
        assertThat(Files.readAllLines(Path.of("../conf/orders.yml")))
                .containsAll(Files.readAllLines(home.resolve("new.yml")));
        assertThat(succeed("preview -f agent.conf"))
                .contains(
                        "amount:decimal(18,2)", "2024-03-05 09:15:00 UTC", "/out/dt=2024-03-06/country=KR/FlumeData.");
        assertThat(KafkaBroker.shared().committed(topic)).isZero();
        assertThat(home.resolve("out")).doesNotExist();
    }

    @Test
    void eventsThatACrashWouldLoseAreRefused() throws Exception {
        table(
                        new Conf()
                                .source("r1", "netcat", "c1", "bind=127.0.0.1", "port=1")
                                .channel("c1", "memory"),
                        Output.local(home))
                .writeIn(home);
        assertThat(expect(1, "check -f agent.conf")).contains("make c1 a file channel");
    }

    @Test
    void theLoaderWritesParquetThatDuckDbReads() throws Exception {
        Files.write(home.resolve("in.jsonl"), orders(0, 10_000, 3));
        put(
                "seed.yml",
                "{in: {type: file, path_prefix: in., parser: {type: jsonl}}, out: {type: file, path_prefix: out/part, file_ext: parquet, formatter: {type: parquet}}}");
        succeed("guess seed.yml -o config.yml");
        assertThat(succeed("run config.yml")).hasLineCount(1);
        assertThat(DuckDb.query("select count(*), sum(id), sum(amount), typeof(max(time)), max(items[1]) from '" + home
                        + "/out/*.parquet'"))
                .containsExactly("10000|49995000|500000.00|TIMESTAMP WITH TIME ZONE|tea");
    }

    @Test
    void aFileMayBeLargerThanTheHeap() throws Exception {
        int events = 100_000;
        Random random = new Random(1610);
        Path log = home.resolve("app.log");
        try (var lines = Files.newBufferedWriter(log)) {
            byte[] noise = new byte[1_200];
            for (int id = 0; id < events; id++) {
                random.nextBytes(noise);
                lines.write(id + "," + Base64.getEncoder().encodeToString(noise) + "\n");
            }
        }
        Path records = Files.writeString(
                home.resolve("records.yml"),
                "parser: {type: csv, columns: [{name: id, type: long}, {name: noise, type: string}]}");
        Output output = Output.local(home.resolve("out"));
        Conf conf = new Conf()
                .tail(log, "c1")
                .channel("c1", "memory", "capacity=10000")
                .files(
                        "k1",
                        output,
                        "c1",
                        "hdfs.fileType=Parquet",
                        "records=" + records,
                        "hdfs.rollSize=" + (140 << 20),
                        "hdfs.idleTimeout=3");
        try (AgentProcess agent = AgentProcess.start(home, conf, "-Xmx128m")) {
            agent.until(() ->
                    output.names().stream().anyMatch(name -> name.endsWith(".parquet")) && rows(output) == events);
            agent.stop();
        }

        assertThat(Files.size(home.resolve("out").resolve(output.names().get(0))))
                .isBetween(140L << 20, 146L << 20);
    }
}
