package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.millrace.agent.Agent;
import dev.millrace.testkit.Certificates;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.Events;
import dev.millrace.testkit.KafkaBroker;
import dev.millrace.testkit.Scratch;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KafkaFlowsTest extends InProcessAgents {
    private final KafkaBroker kafka = KafkaBroker.shared();
    private final String topic = kafka.newTopic(1);

    private Conf channel(String... settings) {
        return new Conf()
                .channel(
                        "c1",
                        "org.apache.flume.channel.kafka.KafkaChannel",
                        Components.with(
                                List.of(
                                        "kafka.bootstrap.servers=" + kafka.address(),
                                        "kafka.topic=" + topic,
                                        "kafka.consumer.group.id=" + topic),
                                settings));
    }

    @ParameterizedTest
    @CsvSource({"true, '{dc=seoul} '", "false, '{} '"})
    void oneAgentFillsAKafkaChannelAndAnotherDrainsIt(boolean asFlumeEvent, String headers) throws Exception {
        List<String> lines = Events.numbers(0, 3000);
        try (Agent writer = start(
                channel("parseAsFlumeEvent=" + asFlumeEvent).tail(log(lines), "c1", "headers.g.dc=seoul"),
                folder.resolve("writer"))) {
            awaitCount(writer, "SOURCE.r1.EventAcceptedCount", lines.size());
        }
        try (Agent reader = start(channel("parseAsFlumeEvent=" + asFlumeEvent)
                .files("k1", output("out"), "c1", "serializer=header_and_text"))) {
            awaitCount(reader, "SINK.k1.EventDrainSuccessCount", lines.size());
        }
        assertThat(output("out").finishedLines())
                .isEqualTo(lines.stream().map(line -> headers + line).toList());
        // The end of each transaction takes an offset too.
        assertThat(kafka.committed(topic)).isGreaterThanOrEqualTo(lines.size());
    }

    @Test
    void aRequestIsAnsweredOnlyOnceKafkaHasIt() throws Exception {
        Poster poster = new Poster();
        try (Agent agent = start(channel()
                .source("r1", "http", "c1", "bind=127.0.0.1", "port=" + poster.port)
                .files("k1", output("out"), "c1"))) {
            await().atMost(Duration.ofSeconds(30)).until(() -> poster.post() == 200);
            assertThat(kafka.records(topic)).hasSizeGreaterThanOrEqualTo(poster.accepted());
            awaitCount(agent, "SINK.k1.EventDrainSuccessCount", poster.accepted());
        }
        poster.verify(output("out"));
    }

    @Test
    void eventsThatWaitForRoomInTheChannelCountAsLag() throws Exception {
        kafka.send(topic, 1, Events.numbers(0, 1000));
        Conf conf = new Conf()
                .source(
                        "r1",
                        "kafka",
                        "c1",
                        "kafka.bootstrap.servers=" + kafka.address(),
                        "kafka.topics=" + topic,
                        "kafka.consumer.group.id=" + topic,
                        "kafka.consumer.auto.offset.reset=earliest")
                .channel("c1", "memory", "capacity=100")
                .files("k1", blocked("full"), "c1");
        try (Agent agent = start(conf)) {
            await().atMost(Duration.ofSeconds(30))
                    .until(() -> count(agent, "SOURCE.r1.EventReceivedCount") == 1000
                            && count(agent, "SOURCE.r1.LagEvents") > 0
                            && count(agent, "SOURCE.r1.LagEvents") + count(agent, "CHANNEL.c1.ChannelSize") == 1000);
            Files.delete(folder.resolve("full"));
            awaitCount(agent, "SINK.k1.EventDrainSuccessCount", 1000);
            await().until(() -> count(agent, "SOURCE.r1.LagEvents") == 0);
        }
    }

    @Test
    void aSinkThatWouldFeedItsOwnSourceStopsTheStart() throws Exception {
        String servers = "kafka.bootstrap.servers=" + kafka.address();
        Conf conf = new Conf()
                .source("r1", "kafka", "c1", servers, "kafka.topics=" + topic)
                .channel("c1", "memory")
                .sink("k1", "kafka", "c1", servers, "kafka.topic=other");
        assertThatThrownBy(() -> start(conf)).hasMessageContaining("set allowTopicOverride = false");
        start(conf.add("sinks", "k1", "allowTopicOverride=false")).close();
    }

    @Test
    void saslAndSslSettingsReachTheClients() throws Exception {
        Certificates certificates = Certificates.forLoopback(folder);
        String secure = "127.0.0.1:" + Scratch.port();
        String login = "org.apache.kafka.common.security.plain.PlainLoginModule required ";
        try (KafkaBroker broker = new KafkaBroker(
                Files.createDirectory(folder.resolve("kafka")),
                Scratch.port(),
                Map.of(
                        "listeners",
                        "SASL_SSL://" + secure,
                        "listener.security.protocol.map",
                        "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL",
                        "sasl.enabled.mechanisms",
                        "PLAIN",
                        "listener.name.sasl_ssl.plain.sasl.jaas.config",
                        login + "user_kim=\"s3cret\";",
                        "ssl.keystore.location",
                        certificates.file().toString(),
                        "ssl.keystore.password",
                        Certificates.PASSWORD))) {
            broker.createTopic(topic, 1);
            List<String> client = List.of(
                    "security.protocol=SASL_SSL",
                    "sasl.mechanism=PLAIN",
                    "sasl.jaas.config=" + login + "username=\"kim\" password=\"s3cret\";",
                    "ssl.truststore.location=" + certificates.file(),
                    "ssl.truststore.password=" + Certificates.PASSWORD);
            List<String> both = client.stream()
                    .flatMap(key -> Stream.of("kafka.producer." + key, "kafka.consumer." + key))
                    .toList();
            try (Agent agent = start(channel(Components.with(both, "kafka.bootstrap.servers=" + secure))
                    .source("r1", "seq", "c1", "totalEvents=5")
                    .files("k1", output("out"), "c1"))) {
                awaitCount(agent, "SINK.k1.EventDrainSuccessCount", 5);
            }
        }
        assertThat(output("out").finishedLines()).isEqualTo(Events.numbers(0, 5));
    }
}
