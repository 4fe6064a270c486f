package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.agent.Agent;
import dev.millrace.testkit.Events;
import dev.millrace.testkit.KafkaBroker;
import dev.millrace.testkit.Output;
import dev.millrace.testkit.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Partitions move between agents that have file channels, and sinks that keep no commit records. */
class KafkaHandoverTest extends InProcessAgents {
    private static final String DRAINED = "SINK.k1.EventDrainSuccessCount";
    private static final String SKIPPED = "SINK.k1.EventSkipCount";
    private static final String IN_CHANNEL = "CHANNEL.c1.EventPutSuccessCount";

    private final KafkaBroker kafka = KafkaBroker.shared();
    private final String topic = kafka.newTopic(2);

    private Conf reading(Output output, String protocol, String channels) {
        Conf conf = new Conf()
                .source(
                        "r1",
                        "kafka",
                        channels,
                        "kafka.bootstrap.servers=" + kafka.address(),
                        "kafka.topics=" + topic,
                        "kafka.consumer.group.id=" + topic,
                        "kafka.consumer.group.protocol=" + protocol,
                        "kafka.consumer.fetch.max.wait.ms=50",
                        "kafka.consumer.auto.offset.reset=earliest")
                .channel("c1", "file")
                .files("k1", output, "c1");
        return protocol.equals("classic")
                ? conf.add("sources", "r1", "kafka.consumer.heartbeat.interval.ms=200")
                : conf;
    }

    private Agent startAgent(String name, Output output) throws Exception {
        return start(reading(output, "classic", "c1"), folder.resolve(name));
    }

    private Agent startWithFanOut(String name, Output output, String protocol) throws Exception {
        Conf conf = reading(output, protocol, "c1 c2").channel("c2", "file").files("k2", output(name + "-2"), "c2");
        return start(conf, folder.resolve(name));
    }

    /** Leaves the numbers up to 100 in the channel of a stopped agent, whose sink will work at its next start. */
    private Output leaveBacklog() throws Exception {
        kafka.send(topic, 1, Events.numbers(0, 100));
        Output output = blocked("down");
        try (Agent agent = startAgent("a", output)) {
            awaitCount(agent, IN_CHANNEL, 100);
        }
        Files.delete(folder.resolve("down"));
        return output;
    }

    private void removeBelow(long offset) throws Exception {
        kafka.admin()
                .deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(offset)))
                .all()
                .get();
    }

    private static List<String> lines(Output first, Output second) throws IOException {
        List<String> all = new ArrayList<>(first.finishedLines());
        all.addAll(second.finishedLines());
        return all;
    }

    @ParameterizedTest
    @ValueSource(strings = {"classic", "consumer"})
    void aRebalanceWhileOneOfTwoSinksIsDownRepeatsNothing(String protocol) throws Exception {
        List<String> sent = Events.numbers(0, 200);
        kafka.send(topic, 2, sent);
        Output down = blocked("down");
        try (Agent first = startWithFanOut("a", down, protocol)) {
            awaitCount(first, "SINK.k2.EventDrainSuccessCount", 200);
            try (Agent second = startWithFanOut("b", output("b-1"), protocol)) {
                awaitCount(second, DRAINED, 100);
                awaitCount(second, "SINK.k2.EventSkipCount", 100);
                Files.delete(folder.resolve("down"));
                awaitCount(first, DRAINED, 100);
                awaitCount(first, SKIPPED, 100);
            }
        }
        assertThat(lines(down, output("b-1"))).containsExactlyInAnyOrderElementsOf(sent);
        assertThat(lines(output("a-2"), output("b-2"))).containsExactlyInAnyOrderElementsOf(sent);
        assertThat(kafka.committed(topic)).isEqualTo(200);
    }

    @Test
    void losingAChannelsDiskLosesNothing() throws Exception {
        leaveBacklog();
        try (Agent heir = startAgent("b", output("out"))) {
            awaitCount(heir, DRAINED, 100);
        }
        assertThat(output("out").finishedLines()).isEqualTo(Events.numbers(0, 100));
    }

    @Test
    void aFormerOwnerDeliversJustWhatRetentionRemoved() throws Exception {
        Output former = leaveBacklog();
        removeBelow(60);
        try (Agent heir = startAgent("b", output("out"))) {
            awaitCount(heir, DRAINED, 40);
        }
        try (Agent returned = startAgent("a", former)) {
            awaitCount(returned, DRAINED, 60);
            awaitCount(returned, SKIPPED, 40);
        }
        assertThat(lines(former, output("out"))).isEqualTo(Events.numbers(0, 100));
    }

    @Test
    void anOwnerDeliversABacklogThatRetentionHasPassed() throws Exception {
        Output output = leaveBacklog();
        removeBelow(100);
        kafka.send(topic, 1, Events.numbers(100, 110));
        try (Agent agent = startAgent("a", output)) {
            awaitCount(agent, DRAINED, 110);
            assertThat(count(agent, "SOURCE.r1.EventLostCount")).isZero();
        }
        assertThat(output.finishedLines()).isEqualTo(Events.numbers(0, 110));
        assertThat(kafka.committed(topic)).isEqualTo(110);
    }

    @Test
    void losingTheDiskOfOneOfTwoChannelsLosesNothing() throws Exception {
        Output output = output("out");
        kafka.send(topic, 1, Events.numbers(0, 50));
        try (Agent agent = startWithFanOut("a", output, "classic")) {
            awaitCount(agent, DRAINED, 50);
            awaitCount(agent, "SINK.k2.EventDrainSuccessCount", 50);
        }
        kafka.send(topic, 1, Events.numbers(50, 100));
        try (Agent agent = startWithFanOut("a", blocked("down"), "classic")) {
            awaitCount(agent, "SINK.k2.EventDrainSuccessCount", 50);
        }
        Scratch.delete(folder.resolve("a/state/channels/c1"));

        try (Agent agent = startWithFanOut("a", output, "classic")) {
            awaitCount(agent, DRAINED, 50);
        }

        assertThat(output.finishedLines()).containsExactlyInAnyOrderElementsOf(Events.numbers(0, 100));
        assertThat(output("a-2").finishedLines()).containsExactlyInAnyOrderElementsOf(Events.numbers(0, 100));
    }
}
