package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.load.Data;
import dev.millrace.records.json.Json;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.Events;
import dev.millrace.testkit.HdfsCluster;
import dev.millrace.testkit.KafkaBroker;
import dev.millrace.testkit.Output;
import dev.millrace.testkit.Scratch;
import dev.millrace.testkit.SteadyLoad;
import dev.millrace.testkit.Tally;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.hadoop.hdfs.protocol.HdfsConstants;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Agents of one group take partitions over from each other. Each test joins several cases, since a start is slow. */
class TakeoverIT {
    private static KafkaBroker kafka;

    private final List<AgentProcess> started = new ArrayList<>();

    /** Also the name of the group, and of the folder on HDFS. */
    private final String topic = Scratch.name();

    @TempDir
    Path homes;

    private record Agent(AgentProcess process, int port) {
        long metric(String component, String name) throws IOException {
            try (InputStream in = URI.create("http://" + Scratch.LOOPBACK + ":" + port + "/metrics")
                    .toURL()
                    .openStream()) {
                Data all = Data.of(Json.parse(new String(in.readAllBytes(), StandardCharsets.UTF_8)));
                return Long.parseLong(
                        Objects.toString(all.data(component).values().get(name), "0"));
            }
        }

        long delivered(String sink) throws IOException {
            return metric("SINK." + sink, "EventDrainSuccessCount");
        }

        /** Waits until both sinks have delivered more, and the agent has read yet more. */
        void untilBusy() throws IOException {
            long lines = delivered("text");
            long rows = delivered("parquet");
            process.until(() -> delivered("text") > lines
                    && delivered("parquet") > rows
                    && metric("CHANNEL.c2", "ChannelSize") > 0);
        }
    }

    @BeforeAll
    static void startBroker(@TempDir Path folder) throws IOException {
        kafka = new KafkaBroker(folder, Scratch.port(), KafkaBroker.SHORT_SESSIONS);
    }

    @AfterAll
    static void stopBroker() {
        kafka.close();
    }

    @AfterEach
    void killAgents() {
        started.forEach(AgentProcess::close);
    }

    @ParameterizedTest
    @CsvSource({"memory, consumer, a", "file, classic, b"})
    void textAndParquetSurviveAFreezeALossAndAnOldCopyOfTheState(String channel, String protocol, String secondPath)
            throws Exception {
        kafka.createTopic(topic, SteadyLoad.PARTITIONS);
        Conf first = textAndParquet(channel, protocol, "a");
        SteadyLoad load = new SteadyLoad(kafka.address(), topic);
        Agent returned;
        try (load) {
            Agent a = start("a", first);
            Agent b = start("b", textAndParquet(channel, protocol, secondPath));
            untilSharedBy(2, b);
            a.untilBusy();

            a.process.signal("STOP");
            assertThat(new ProcessBuilder("cp", "-a", "a", "copy")
                            .directory(homes.toFile())
                            .start()
                            .waitFor())
                    .isZero();
            untilEachPartitionPasses(load.sent() / SteadyLoad.PARTITIONS + 1, b);
            a.process.signal("CONT");
            a.process.untilPrinted("Sink text starts over");
            untilSharedBy(2, a);
            a.untilBusy();

            a.process.close();
            untilSharedBy(1, b);
            b.untilBusy();

            Scratch.delete(homes.resolve("a"));
            Files.move(homes.resolve("copy"), homes.resolve("a"));
            returned = start("a", first);
            untilSharedBy(2, returned);
            b.untilBusy();
            assertThat(b.metric("SINK.text", "EventSkipCount")).isPositive();
            b.process.close();
        }
        untilSharedBy(1, returned);
        stopWhenDelivered(returned, load.sent());

        for (String format : List.of("text", "parquet")) {
            Tally tally = Tally.of(folder(format), load.sent(), homes.resolve(format));
            assertThat(tally.isExact()).as("%s: %s", format, tally).isTrue();
            assertThat(folder(format).unfinishedNames()).isEmpty();
        }
    }

    /** Text files stay open, so a lost agent always leaves one in use. */
    private Conf textAndParquet(String channel, String protocol, String path) throws IOException {
        Path records = Files.writeString(homes.resolve("records.yml"), SteadyLoad.RECORDS);
        return reading("c1 c2", protocol)
                .channel("c1", channel, "capacity=100000")
                .channel("c2", channel, "capacity=100000")
                .files("text", folder("text/" + path), "c1")
                .files(
                        "parquet",
                        folder("parquet/" + path),
                        "c2",
                        "hdfs.fileType=Parquet",
                        "hdfs.rollInterval=1",
                        "records=" + records);
    }

    @Test
    void aSinkThatIsDownDuringARebalanceAndAFailoverGroupMissAndRepeatNothing() throws Exception {
        kafka.createTopic(topic, 2);
        Conf conf = reading("c1 c2 c3", "classic")
                .channel("c1", "memory", "capacity=1000")
                .channel("c2", "memory", "capacity=1000")
                .channel("c3", "file")
                .files("up", folder("up"), "c1")
                .files("down", folder("down"), "c2", "hdfs.rollCount=100")
                .files("primary", folder("group/primary"), "c3", "hdfs.rollCount=100")
                .files("standby", folder("group/standby"), "c3")
                .add(
                        "sinkgroups",
                        "g1",
                        "sinks=primary standby",
                        "processor.type=failover",
                        "processor.priority.primary=2",
                        "processor.priority.standby=1");
        Agent a = start("a", conf);
        kafka.send(topic, 2, Events.numbers(0, 100));
        a.process.until(() -> kafka.committed(topic) == 100);

        refuseNewFiles(true, "down", "group/primary");
        kafka.send(topic, 2, Events.numbers(100, 200));
        a.process.until(() -> a.delivered("up") == 200 && a.delivered("standby") >= 100);
        Agent b = start("b", conf);
        untilSharedBy(2, b);
        kafka.send(topic, 2, Events.numbers(200, 300));
        b.process.until(() -> a.delivered("up") + b.delivered("up") >= 300);
        assertThat(kafka.committed(topic)).isEqualTo(100);

        a.process.close();
        kafka.send(topic, 2, Events.numbers(300, 400));
        untilSharedBy(1, b);
        refuseNewFiles(false, "down", "group/primary");
        stopWhenDelivered(b, 400);

        for (String output : List.of("up", "down", "group")) {
            assertThat(folder(output).finishedLines())
                    .as(output)
                    .containsExactlyInAnyOrderElementsOf(Events.numbers(0, 400));
        }
    }

    @Test
    void aResetAfterALossWinsAndABacklogOutlivesRetentionAndATakeover() throws Exception {
        kafka.createTopic(topic, 1);
        TopicPartition partition = new TopicPartition(topic, 0);
        Conf conf =
                reading("c1", "classic").channel("c1", "file").files("k1", folder("out"), "c1", "hdfs.rollCount=60");
        Agent lost = start("lost", conf);
        kafka.send(topic, 1, Events.numbers(0, 100));
        lost.process.until(() -> kafka.committed(topic) == 100);
        lost.process.close();
        Awaitility.await().atMost(Duration.ofMinutes(1)).until(() -> members().isEmpty());
        kafka.admin()
                .alterConsumerGroupOffsets(topic, Map.of(partition, new OffsetAndMetadata(40)))
                .all()
                .get();
        Agent holder = start("holder", conf);
        holder.process.until(() -> kafka.committed(topic) == 100);

        refuseNewFiles(true, "out");
        kafka.send(topic, 1, Events.numbers(100, 200));
        holder.process.until(() -> holder.metric("SOURCE.r1", "EventAcceptedCount") >= 160);
        holder.process.close();
        refuseNewFiles(false, "out");
        kafka.admin()
                .deleteRecords(Map.of(partition, RecordsToDelete.beforeOffset(150)))
                .all()
                .get();
        Agent heir = start("heir", conf);
        stopWhenDelivered(heir, 200);
        Agent returned = start("holder", conf);
        returned.process.until(() -> returned.metric("CHANNEL.c1", "ChannelSize") == 0);
        returned.process.stop();

        assertThat(folder("out").finishedLines())
                .containsExactlyInAnyOrderElementsOf(
                        Stream.concat(Events.numbers(0, 100).stream(), Events.numbers(40, 200).stream())
                                .toList());
    }

    private Conf reading(String channels, String protocol) {
        List<String> session = protocol.equals("classic")
                ? List.of("kafka.consumer.session.timeout.ms=3000", "kafka.consumer.heartbeat.interval.ms=500")
                : List.of();
        return new Conf()
                .source(
                        "r1",
                        "kafka",
                        channels,
                        Components.with(
                                session,
                                "kafka.bootstrap.servers=" + kafka.address(),
                                "kafka.topics=" + topic,
                                "kafka.consumer.group.id=" + topic,
                                "kafka.consumer.group.protocol=" + protocol,
                                "kafka.consumer.auto.offset.reset=earliest"));
    }

    private Output folder(String name) throws IOException {
        return HdfsCluster.shared().folder("/" + topic + "/" + name);
    }

    /** Fills or lifts the name quota of some folders. */
    private void refuseNewFiles(boolean refuse, String... folders) throws IOException {
        for (String name : folders) {
            HdfsCluster.shared()
                    .nodes()
                    .getFileSystem()
                    .setQuota(
                            folder(name).path(""),
                            refuse ? 1 : HdfsConstants.QUOTA_RESET,
                            HdfsConstants.QUOTA_DONT_SET);
        }
    }

    private Agent start(String home, Conf conf) throws IOException {
        int port = Scratch.port();
        AgentProcess process =
                AgentProcess.start(Files.createDirectories(homes.resolve(home)), conf, "--monitor", "" + port);
        started.add(process);
        process.untilPrinted("has started");
        return new Agent(process, port);
    }

    private List<MemberDescription> members() throws Exception {
        return List.copyOf(kafka.admin()
                .describeConsumerGroups(List.of(topic))
                .all()
                .get()
                .get(topic)
                .members());
    }

    /** Waits until the group has so many members, and each has partitions. */
    private void untilSharedBy(int count, Agent running) {
        running.process.untilPrinted("Source r1 reads");
        running.process.until(() -> {
            List<MemberDescription> members = members();
            return members.size() == count
                    && members.stream()
                            .noneMatch(member ->
                                    member.assignment().topicPartitions().isEmpty());
        });
    }

    /** A frozen member cannot deliver later events, so this shows that the running one has taken its partitions over. */
    private void untilEachPartitionPasses(long offset, Agent running) {
        running.process.until(() ->
                kafka.admin().listConsumerGroupOffsets(topic).partitionsToOffsetAndMetadata().get().values().stream()
                        .allMatch(committed -> committed.offset() > offset));
    }

    private void stopWhenDelivered(Agent agent, long events) throws InterruptedException {
        agent.process.until(() -> kafka.committed(topic) == events);
        agent.process.stop();
    }
}
