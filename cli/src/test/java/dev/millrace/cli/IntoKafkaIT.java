package dev.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testkit.Events;
import dev.millrace.testkit.KafkaBroker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real agents write to Kafka, and are killed or frozen in the middle of their transactions. */
class IntoKafkaIT {
    private static final int CHUNK = 50_000;

    private final KafkaBroker kafka = KafkaBroker.shared();
    private final String servers = "kafka.bootstrap.servers=" + kafka.address();
    private final String from = kafka.newTopic(2);
    private final String to = kafka.newTopic(1);
    private final List<AgentProcess> started = new ArrayList<>();
    private int sent;

    @TempDir
    Path homes;

    @AfterEach
    void killAgents() {
        started.forEach(AgentProcess::close);
    }

    @Test
    void kafkaToKafkaSurvivesALostMachineAndAFrozenMember() throws Exception {
        AgentProcess lost = start("lost", member("file"));
        feedUntilBusy(lost);
        lost.close();

        AgentProcess frozen = start("frozen", member("memory"));
        feedUntilBusy(frozen);
        frozen.signal("STOP");

        AgentProcess heir = start("heir", member("file"));
        heir.until(() -> kafka.committed(from) == sent);
        frozen.signal("CONT");
        feedUntilBusy(heir);
        frozen.untilPrinted("starts over");
        heir.until(() -> kafka.committed(from) == sent);
        heir.stop();
        frozen.stop();

        assertEachOnce();
    }

    @Test
    void aKafkaChannelPassesEachLineOnceThroughKills() throws Exception {
        String between = kafka.newTopic(2);
        Path log = homes.resolve("app.log");
        Conf conf = withSink(new Conf()
                .tail(log, "c1")
                .channel("c1", "kafka", servers, "kafka.topic=" + between, "kafka.consumer.group.id=" + between));
        for (int kill = 0; kill < 3; kill++) {
            Ordeal.appendingTo(log).feed(Events.numbers(sent, sent += 3 * CHUNK));
            long before = written();
            try (AgentProcess agent = start("agent", conf)) {
                agent.until(() -> written() > before + 1000);
            }
        }
        long before = written();
        Ordeal.appendingTo(log).feed(Events.numbers(sent, ++sent));
        AgentProcess last = start("agent", conf);
        last.until(() -> written() > Math.max(before, sent) && kafka.records(to).size() >= sent);
        last.stop();

        assertEachOnce();
    }

    private Conf member(String channel) {
        return withSink(new Conf()
                .source(
                        "r1",
                        "kafka",
                        "c1",
                        servers,
                        "kafka.topics=" + from,
                        "kafka.consumer.group.id=" + from,
                        "kafka.consumer.auto.offset.reset=earliest",
                        "kafka.consumer.session.timeout.ms=3000",
                        "kafka.consumer.heartbeat.interval.ms=500")
                .channel("c1", channel, "capacity=100000"));
    }

    private Conf withSink(Conf conf) {
        return conf.sink("k1", "kafka", "c1", servers, "kafka.topic=" + to, "allowTopicOverride=false");
    }

    private AgentProcess start(String home, Conf conf) throws IOException {
        started.add(AgentProcess.start(Files.createDirectories(homes.resolve(home)), conf));
        return started.get(started.size() - 1);
    }

    /** Returns when an agent has delivered something, and is in the middle of the next lines. */
    private void feedUntilBusy(AgentProcess agent) throws Exception {
        kafka.send(from, 2, Events.numbers(sent, sent += 10));
        agent.until(() -> kafka.committed(from) == sent);
        long before = written();
        kafka.send(from, 2, Events.numbers(sent, sent += CHUNK));
        agent.until(() -> written() > before + 1000);
    }

    /** Counts the records of open and aborted transactions too. */
    private long written() throws Exception {
        TopicPartition partition = new TopicPartition(to, 0);
        return kafka.admin()
                .listOffsets(Map.of(partition, OffsetSpec.latest()))
                .partitionResult(partition)
                .get()
                .offset();
    }

    private void assertEachOnce() {
        List<String> values = kafka.records(to).stream()
                .map(record -> new String(record.value(), UTF_8))
                .toList();
        assertThat(values.size()).as("records").isEqualTo(sent);
        assertThat(new HashSet<>(values).containsAll(Events.numbers(0, sent)))
                .as("each line is there")
                .isTrue();
    }
}
