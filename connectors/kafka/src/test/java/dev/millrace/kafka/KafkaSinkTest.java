package dev.millrace.kafka;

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
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@ValueSource(strings = {"required", "off"})
class KafkaSinkTest {
    private final KafkaBroker kafka = KafkaBroker.shared();
    private final String topic = kafka.newTopic(2);
    private final SinkHarness harness = new SinkHarness();

    @Parameter
    String transactions;

    private Sink sink(String... settings) {
        return Components.create(
                Sink.class,
                "org.apache.flume.sink.kafka.KafkaSink",
                Components.with(
                        List.of(
                                "kafka.bootstrap.servers=" + kafka.address(),
                                "kafka.topic=" + topic,
                                "kafka.transactions=" + transactions,
                                "kafka.producer.retry.backoff.ms=10"),
                        settings));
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

    private String topicWith(int partitions, Map<String, String> settings) throws Exception {
        String name = Scratch.name();
        kafka.admin()
                .createTopics(List.of(new NewTopic(name, partitions, (short) 1).configs(settings)))
                .all()
                .get();
        return name;
    }

    /** Sends numbered events of which one in a hundred is spoiled, in enough bytes for many batches a partition. */
    private void assertOnlySpoiledAreRefused(
            String to, Consumer<BatchBuilder> good, Consumer<BatchBuilder> spoiled, String... settings)
            throws Exception {
        BatchBuilder events = new BatchBuilder();
        List<String> written = new ArrayList<>();
        List<String> refused = new ArrayList<>();
        for (int i = 0; i < 6000; i++) {
            String body = "%0200d".formatted(i);
            boolean isBad = i % 100 == 57;
            (isBad ? spoiled : good).accept(events.add(body));
            (isBad ? refused : written).add(body);
        }
        harness.deliver(sink(Components.with(List.of(settings), "kafka.topic=" + to)), events.build(0));
        assertThat(values(to).stream().sorted().toList()).isEqualTo(written);
        assertThat(harness.deadLetters())
                .map(TestContext.DeadLetter::body)
                .containsExactlyInAnyOrderElementsOf(refused);
    }

    private void assertOnlySpoiledAreRefusedAndOrderIsKept(
            String to, Consumer<BatchBuilder> good, Consumer<BatchBuilder> spoiled, String... settings)
            throws Exception {
        assertOnlySpoiledAreRefused(to, good, spoiled, settings);
        kafka.records(to).stream()
                .collect(Collectors.groupingBy(ConsumerRecord::partition))
                .values()
                .forEach(partition -> assertThat(partition)
                        .map(record -> new String(record.value(), UTF_8))
                        .isSorted());
    }

    @ParameterizedTest
    @CsvSource({"1, none", "3, none", "3, gzip"})
    void refusedTimesCostOnlyTheirRecordsAndTheRestKeepTheirOrder(int partitions, String compression) throws Exception {
        long now = System.currentTimeMillis();
        assertOnlySpoiledAreRefusedAndOrderIsKept(
                topicWith(partitions, Map.of("message.timestamp.after.max.ms", "3600000")),
                event -> event.header("key", "k" + event.size() % 50).header("t", Long.toString(now)),
                event -> event.header("key", "k").header("t", Long.toString(now + 7_200_000)),
                "timestampHeader=t",
                "kafka.producer.linger.ms=0",
                "kafka.producer.compression.type=" + compression);
    }

    @Test
    void aCompactedTopicRefusesOnlyTheRecordsWithoutAKey() throws Exception {
        assertOnlySpoiledAreRefusedAndOrderIsKept(
                topicWith(3, Map.of("cleanup.policy", "compact")),
                event -> event.header("key", "k" + event.size()),
                event -> {});
    }

    @ParameterizedTest
    @ValueSource(strings = {"key", "h"})
    void aKeyOrAHeaderCanMakeARecordTooLarge(String header) throws Exception {
        assertOnlySpoiledAreRefusedAndOrderIsKept(
                topicWith(1, Map.of("max.message.bytes", "10000")),
                event -> {},
                event -> event.header(header, "x".repeat(20_000)),
                "header.h=h");
    }

    @Test
    void aTopicThatOnlyKafkaMayWriteCostsOnlyTheEventsThatNameIt() throws Exception {
        assertOnlySpoiledAreRefusedAndOrderIsKept(
                topicWith(1, Map.of()), event -> {}, event -> event.header("topic", "__consumer_offsets"));
    }

    @Test
    void aBatchThatIsRefusedAsAWholeIsSentInHalves() throws Exception {
        String to = topicWith(1, Map.of("segment.bytes", "1048576", "max.message.bytes", "8000000"));
        List<String> bodies =
                IntStream.range(0, 8000).mapToObj("%0400d"::formatted).toList();
        harness.deliver(
                sink(
                        "kafka.topic=" + to,
                        "kafka.producer.batch.size=6000000",
                        "kafka.producer.max.request.size=8000000"),
                Events.of(bodies));
        assertThat(values(to)).isEqualTo(bodies);
        assertThat(harness.deadLetters()).isEmpty();
    }

    @Test
    void aRecordThatDoesNotCompressIsRefusedAfterALargerOneWasTaken() throws Exception {
        Random random = new Random(1);
        assertOnlySpoiledAreRefusedAndOrderIsKept(
                topicWith(1, Map.of("max.message.bytes", "10000")),
                event -> event.header("h", event.size() == 1 ? "x".repeat(100_000) : ""),
                event -> event.header("h", new BigInteger(120_000, random).toString(16)),
                "header.h=h",
                "kafka.producer.compression.type=gzip");
    }

    @Test
    void refusalsInBatchesThatTheProducerHasSplitRepeatNothing() throws Exception {
        assertOnlySpoiledAreRefused(
                topicWith(1, Map.of("max.message.bytes", "10000", "cleanup.policy", "compact")),
                event -> event.header("key", "k" + event.size()),
                event -> {});
    }
}
