package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testkit.Components;
import dev.millrace.testkit.Events;
import dev.millrace.testkit.HdfsCluster;
import dev.millrace.testkit.KafkaBroker;
import dev.millrace.testkit.Output;
import dev.millrace.testkit.Scratch;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class KillIT {
    private static final List<String> ROLLING = List.of("hdfs.rollSize=1000000", "hdfs.idleTimeout=1");

    @TempDir
    Path home;

    @ParameterizedTest
    @CsvSource({"memory, hdfs.fileType=DataStream", "file, hdfs.fileType=CompressedStream hdfs.codeC=gzip"})
    void tailedLinesReachLocalFilesOnceThroughFanOutAndTwoSinks(String channel, String format) throws Exception {
        Path log = home.resolve("app.log");
        Output one = Output.local(home.resolve("one"));
        Output two = Output.local(home.resolve("two"));
        String[] settings = Components.with(ROLLING, format.split(" ", -1));
        Conf conf = new Conf()
                .tail(log, "c1 c2")
                .channel("c1", channel)
                .channel("c2", "memory", "capacity=5000")
                .files("k1", one, "c1", settings)
                .files("k2", one, "c1", settings)
                .files("k3", two, "c2", settings);

        new Ordeal(home, conf, Ordeal.appendingTo(log)).expectExactlyOnceIn(one, two);
    }

    @ParameterizedTest
    @CsvSource({"memory, hdfs.fileType=DataStream", "file, hdfs.fileType=CompressedStream hdfs.codeC=gzip"})
    void aKafkaTopicReachesHdfsOnce(String channel, String format) throws Exception {
        KafkaBroker kafka = KafkaBroker.shared();
        String topic = kafka.newTopic(3);
        Output output = HdfsCluster.shared().newFolder();
        Conf conf = new Conf()
                .source(
                        "r1",
                        "kafka",
                        "c1",
                        "kafka.bootstrap.servers=" + kafka.address(),
                        "kafka.topics=" + topic,
                        "kafka.consumer.group.id=" + topic,
                        "kafka.consumer.auto.offset.reset=earliest")
                .channel("c1", channel)
                .files("k1", output, "c1", Components.with(ROLLING, format.split(" ", -1)));

        new Ordeal(home, conf, lines -> kafka.send(topic, 3, lines)).expectExactlyOnceIn(output);
    }

    @ParameterizedTest
    @ValueSource(strings = {"memory", "file"})
    void spooledFilesReachAFailoverGroupOnce(String channel) throws Exception {
        Path spool = Files.createDirectory(home.resolve("spool"));
        Output output = Output.local(home.resolve("out"));
        Output broken = Output.local(Files.createFile(home.resolve("block")).resolve("out"));
        Conf conf = new Conf()
                .source("r1", "spooldir", "c1", "spoolDir=" + spool, "quietPeriod=0")
                .channel("c1", channel)
                .files("k1", broken, "c1")
                .files("k2", output, "c1", Components.with(ROLLING))
                .add(
                        "sinkgroups",
                        "g1",
                        "sinks=k1 k2",
                        "processor.type=failover",
                        "processor.priority.k1=2",
                        "processor.priority.k2=1");
        new Ordeal(home, conf, lines -> {
                    for (int from = 0; from < lines.size(); from += 5000) {
                        Files.write(
                                spool.resolve(Scratch.name()),
                                lines.subList(from, Math.min(lines.size(), from + 5000)));
                    }
                })
                .expectExactlyOnceIn(output);
        assertThat(spool.toFile().list()).allMatch(name -> name.endsWith(".COMPLETED"));
    }

    @Test
    void aBalancingSelectorAndABalancingGroupGiveEachLineOnce() throws Exception {
        Path log = home.resolve("app.log");
        Output output = Output.local(home.resolve("out"));
        Conf conf = new Conf()
                .tail(log, "c1 c2", "selector.type=load_balancing")
                .channel("c1", "memory")
                .channel("c2", "file")
                .files("k1", output, "c1", Components.with(ROLLING))
                .files("k2", output, "c2", Components.with(ROLLING))
                .files("k3", output, "c2", Components.with(ROLLING))
                .add("sinkgroups", "g1", "sinks=k2 k3", "processor.type=load_balance");
        new Ordeal(home, conf, Ordeal.appendingTo(log)).expectExactlyOnceIn(output);
    }

    @Test
    void theFilesOfARenamedSinkOnARenamedChannelAreStillFinished() throws Exception {
        Path log = Files.writeString(home.resolve("app.log"), "old\n");
        Output before = Output.local(home.resolve("before"));
        Output after = Output.local(home.resolve("after"));
        try (AgentProcess agent = AgentProcess.start(
                home, new Conf().tail(log, "c1").channel("c1", "memory").files("k1", before, "c1"))) {
            agent.until(() -> before.names().stream().anyMatch(name -> name.endsWith(".tmp")));
        }
        Ordeal.appendingTo(log).feed(List.of("new"));
        try (AgentProcess agent = AgentProcess.start(
                home, new Conf().tail(log, "c2").channel("c2", "memory").files("k2", after, "c2"))) {
            agent.until(() -> after.bytes() > 0);
            agent.stop();
        }

        assertThat(before.finishedLines()).containsExactly("old");
        assertThat(after.finishedLines()).containsExactly("new");
    }

    @Test
    void sigtermEndsInTimeAndLosesNothingWhileHdfsHangs() throws Exception {
        Conf conf = new Conf().channel("c1", "memory");
        Output output = Output.local(home.resolve("out"));
        try (ServerSocket silent = new ServerSocket(0, 5, InetAddress.getLoopbackAddress())) {
            conf.source("r1", "seq", "c1", "totalEvents=80")
                    .files("k1", output, "c1", "hdfs.path=hdfs://127.0.0.1:" + silent.getLocalPort() + "/out");
            try (AgentProcess agent = AgentProcess.start(home, conf);
                    Socket hanging = silent.accept()) {
                agent.stop();
            }
        }
        // The files on the lost cluster cannot be finished, which must not hold up a sink of another name.
        try (AgentProcess agent =
                AgentProcess.start(home, new Conf().channel("c1", "memory").files("k2", output, "c1"))) {
            agent.until(() -> output.bytes() > 0);
            agent.stop();
        }

        assertThat(output.finishedLines()).isEqualTo(Events.numbers(0, 80));
    }
}
