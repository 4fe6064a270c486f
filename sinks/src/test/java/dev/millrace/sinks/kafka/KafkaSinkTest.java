package dev.millrace.sinks.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.BatchBuilder;
import dev.millrace.api.sink.Sink;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.Events;
import dev.millrace.testkit.KafkaBroker;
import dev.millrace.testkit.Scratch;
import dev.millrace.testkit.SinkHarness;
import dev.millrace.testkit.TestContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.Test;

class KafkaSinkTest {
    private final KafkaBroker kafka = KafkaBroker.shared();
    private final String topic = kafka.newTopic(2);
    private final SinkHarness harness = new SinkHarness();

    private Sink sink(String... settings) {
        return Components.create(
                Sink.class,
                "org.apache.flume.sink.kafka.KafkaSink",
                Components.with(
                        List.of("kafka.bootstrap.servers=" + kafka.address(), "kafka.topic=" + topic), settings));
    }

    private List<String> values(String of) {
        return kafka.records(of).stream()
                .map(record -> new String(record.value(), UTF_8))
                .toList();
    }

    @Test
    void headersGiveTheKeyPartitionTimeAndRecordHeaders() throws Exception {
        long now = System.currentTimeMillis();
        harness.deliver(
                sink("partitionIdHeader=p", "timestampHeader=t", "header.dc=centre"),
                new BatchBuilder()
                        .add("body")
                        .header("key", "k")
                        .header("p", "1")
                        .header("t", Long.toString(now))
                        .header("dc", "seoul")
                        .build(0));
        assertThat(kafka.records(topic)).singleElement().satisfies(record -> {
            assertThat(record.key()).asString(UTF_8).isEqualTo("k");
            assertThat(record.partition()).isEqualTo(1);
            assertThat(record.timestamp()).isEqualTo(now);
            assertThat(record.headers().lastHeader("centre").value())
                    .asString(UTF_8)
                    .isEqualTo("seoul");
        });
    }

    @Test
    void whatKafkaCanNeverTakeIsSetAsideAndTheRestGoesOn() throws Exception {
        String other = kafka.newTopic(1);
        String huge = "x".repeat(2 << 20);
        harness.deliver(
                sink("partitionIdHeader=p"),
                new BatchBuilder()
                        .add("first")
                        .add(huge)
                        .add("bad topic")
                        .header("topic", "a b")
                        .add("bad partition")
                        .header("p", "7")
                        .add("elsewhere")
                        .header("topic", other)
                        .add("last")
                        .build(0));
        assertThat(values(topic)).containsExactlyInAnyOrder("first", "last");
        assertThat(values(other)).containsExactly("elsewhere");
        assertThat(harness.deadLetters())
                .map(TestContext.DeadLetter::body)
                .containsExactlyInAnyOrder(huge, "bad topic", "bad partition");
    }

    @Test
    void aRecordOverTheTopicsOwnLimitCostsOnlyItself() throws Exception {
        String small = Scratch.name();
        kafka.admin()
                .createTopics(List.of(new NewTopic(small, 1, (short) 1).configs(Map.of("max.message.bytes", "10000"))))
                .all()
                .get();
        List<String> bodies = new ArrayList<>(Events.numbers(0, 5000));
        bodies.add(2500, "x".repeat(20_000));
        harness.deliver(sink("kafka.topic=" + small), Events.of(bodies));
        assertThat(values(small)).containsExactlyInAnyOrderElementsOf(Events.numbers(0, 5000));
        assertThat(harness.deadLetters()).hasSize(1);
    }

    @Test
    void flumesEventFormatIsABareAvroRecord() throws Exception {
        harness.deliver(sink("useFlumeEventFormat=true"), Events.of("hi"));
        assertThat(kafka.records(topic).get(0).value()).containsExactly(0x00, 0x04, 0x68, 0x69);
    }
}
