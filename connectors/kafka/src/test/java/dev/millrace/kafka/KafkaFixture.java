package dev.millrace.kafka;

import dev.millrace.api.source.Source;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.KafkaBroker;
import dev.millrace.testkit.Scratch;
import dev.millrace.testkit.SourceHarness;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;

/** A topic of one partition, a group of the same name, and a source with Flume's defaults. */
abstract class KafkaFixture {
    static final String EARLIEST = "kafka.consumer.auto.offset.reset=earliest";

    final SourceHarness harness = new SourceHarness();
    final String topic = Scratch.name();
    final TopicPartition partition = new TopicPartition(topic, 0);
    final KafkaBroker kafka;

    KafkaFixture(KafkaBroker kafka) {
        this.kafka = kafka;
        kafka.createTopic(topic, 1);
    }

    @AfterEach
    void closeHarness() throws IOException {
        harness.close();
    }

    Source source(String... settings) {
        List<String> basics = List.of(
                "kafka.bootstrap.servers=" + kafka.address(),
                "kafka.topics=" + topic,
                "kafka.consumer.group.id=" + topic,
                "kafka.consumer.fetch.max.wait.ms=50");
        return Components.create(Source.class, "kafka", Components.with(basics, settings));
    }

    SourceHarness start(String... settings) throws IOException {
        return harness.start(source(settings));
    }

    void send(String... lines) {
        kafka.send(topic, 1, List.of(lines));
    }

    /** Null if the group has no offset. */
    OffsetAndMetadata committed() throws Exception {
        return kafka.admin()
                .listConsumerGroupOffsets(topic)
                .partitionsToOffsetAndMetadata()
                .get()
                .get(partition);
    }

    void commit(OffsetAndMetadata offset) throws Exception {
        kafka.admin()
                .alterConsumerGroupOffsets(topic, Map.of(partition, offset))
                .all()
                .get();
    }

    long count(String counter) {
        return harness.counter(counter).getCount();
    }
}
