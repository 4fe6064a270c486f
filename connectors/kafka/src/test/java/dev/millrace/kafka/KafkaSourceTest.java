package dev.millrace.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.source.Source;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.Events;
import dev.millrace.testkit.KafkaBroker;
import dev.millrace.testkit.ReplayingSourceContract;
import dev.millrace.testkit.TestContext;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class KafkaSourceTest extends ReplayingSourceContract {
    private final KafkaBroker kafka = KafkaBroker.shared();
    private final String topic = kafka.newTopic(1);
    private final TopicPartition partition = new TopicPartition(topic, 0);

    @Override
    protected Source source() {
        return reading();
    }

    @Override
    protected void feed(List<String> lines) {
        kafka.send(topic, 1, lines);
    }

    private Source reading(String... settings) {
        List<String> basics = List.of(
                "kafka.bootstrap.servers=" + kafka.address(),
                "kafka.topics=" + topic,
                "kafka.consumer.group.id=" + topic,
                "kafka.consumer.auto.offset.reset=earliest",
                "kafka.consumer.fetch.max.wait.ms=50");
        return Components.create(
                Source.class, "org.apache.flume.source.kafka.KafkaSource", Components.with(basics, settings));
    }

    private boolean hasClaimed() throws Exception {
        return !kafka.admin()
                .listConsumerGroupOffsets(topic)
                .partitionsToOffsetAndMetadata()
                .get()
                .isEmpty();
    }

    @Test
    void recordsGetFlumesHeadersAndATombstoneIsAnEmptyBody() throws IOException {
        ProducerRecord<byte[], byte[]> record =
                new ProducerRecord<>(topic, 0, Events.TIME, "열쇠".getBytes(UTF_8), "one".getBytes(UTF_8));
        record.headers().add("trace-id", "7".getBytes(UTF_8));
        KafkaBroker.send(
                kafka.address(),
                Stream.of(record, new ProducerRecord<>(topic, 0, Events.TIME + 1, null, null, List.of())));
        harness.start(reading("kafka.topics=other", "kafka.topics.regex=" + topic + ".*", "header.trace=trace-id"));

        assertThat(harness.read(2)).containsExactly("one", "");
        assertThat(harness.headers())
                .containsExactly(
                        Map.of(
                                "timestamp",
                                "" + Events.TIME,
                                "topic",
                                topic,
                                "partition",
                                "0",
                                "offset",
                                "0",
                                "key",
                                "열쇠",
                                "trace",
                                "7"),
                        Map.of("timestamp", "" + (Events.TIME + 1), "topic", topic, "partition", "0", "offset", "1"));
    }

    @Test
    void flumeEventsKeepTheirOwnHeadersAndOtherValuesAreSetAside() throws IOException {
        feed(List.of("\2\12topic\6old\0\4hi", "not Avro", "\0\4ho"));
        harness.start(reading("useFlumeEventFormat=true"));

        assertThat(harness.read(2)).containsExactly("hi", "ho");
        assertThat(harness.headers())
                .map(headers -> headers.get("topic") + headers.get("offset"))
                .containsExactly("old0", topic + "2");
        assertThat(harness.deadLetters()).map(TestContext.DeadLetter::body).containsExactly("not Avro");
    }

    @Test
    void aCrashBeforeTheFirstRecordSkipsNothingUnderLatest() throws Exception {
        feed(List.of("before the group"));
        harness.start(reading("kafka.consumer.auto.offset.reset=latest")).pollUntil(this::hasClaimed);
        harness.crashKeeping(0);
        feed(List.of("while down"));

        assertThat(harness.start(reading("kafka.consumer.auto.offset.reset=latest"))
                        .read(1))
                .containsExactly("while down");
    }

    @Test
    void anOperatorsResetWinsOverTheLocalPosition() throws Exception {
        feed(List.of("a", "b", "c"));
        harness.start(source()).read(3);
        harness.close();
        assertThat(kafka.committed(topic)).isEqualTo(3);
        kafka.admin()
                .alterConsumerGroupOffsets(topic, Map.of(partition, new OffsetAndMetadata(1)))
                .all()
                .get();

        assertThat(harness.start(source()).read(5)).containsExactly("a", "b", "c", "b", "c");
        assertThat(harness.positions()).hasSize(1);
    }

    @Test
    void afterRetentionPassedTheOffsetTheOldestRecordIsNextEvenUnderLatest() throws Exception {
        feed(List.of("a"));
        harness.start(source()).read(1);
        harness.close();
        feed(List.of("expired", "b", "c"));
        kafka.admin()
                .deleteRecords(Map.of(partition, RecordsToDelete.beforeOffset(2)))
                .all()
                .get();

        assertThat(harness.start(reading("kafka.consumer.auto.offset.reset=latest"))
                        .read(3))
                .containsExactly("a", "b", "c");
    }

    @Test
    void settingsAreCheckedAndPasswordsStayOutOfErrors() {
        assertThatThrownBy(() -> reading("kafka.consumer.session.timeout.ms=soon"))
                .hasMessageContaining("kafka.consumer.session.timeout.ms");
        assertThatThrownBy(() -> reading("kafka.consumer.auto.ofset.reset=earliest"))
                .hasMessageContaining("did you mean auto.offset.reset?");

        assertThatThrownBy(() -> reading("kafka.security.protocol=SSL"))
                .hasMessageContaining("did you mean kafka.consumer.security.protocol?");
        assertThatThrownBy(() -> reading("kafka.topics=clicks orders")).hasMessageContaining("commas between them");
        Source broken = reading(
                "kafka.consumer.security.protocol=SASL_PLAINTEXT",
                "kafka.consumer.sasl.jaas.config=Module required password=open sesame;");
        assertThatThrownBy(() -> broken.open(harness))
                .hasMessageContaining("sasl.jaas.config")
                .hasNoCause()
                .hasMessageNotContaining("sesame");
    }
}
