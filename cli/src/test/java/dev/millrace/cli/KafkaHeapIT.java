package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testkit.KafkaBroker;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A backlog much larger than the heap, in one round of fetches. */
class KafkaHeapIT {
    private static final int PARTITIONS = 64;

    @ParameterizedTest
    @CsvSource({"zstd, 100000, 6400", "lz4, 1000000, 448", "none, 1000000, 320"})
    void largeRecordsFitASmallHeap(String codec, int bytes, int records, @TempDir Path home) throws Exception {
        KafkaBroker kafka = KafkaBroker.shared();
        String topic = kafka.newTopic(PARTITIONS);
        Map<String, Object> settings = Map.of(
                "bootstrap.servers",
                kafka.address(),
                "compression.type",
                codec,
                "max.in.flight.requests.per.connection",
                1);
        try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
            String value = "x".repeat(bytes);
            List<Future<?>> sent = new ArrayList<>();
            for (int i = 0; i < records; i++) {
                sent.add(producer.send(new ProducerRecord<>(topic, i % PARTITIONS, null, value)));
            }
            for (Future<?> each : sent) {
                each.get();
            }
        }
        Path conf = new Conf()
                .source(
                        "r1",
                        "kafka",
                        "c1",
                        "kafka.bootstrap.servers=" + kafka.address(),
                        "kafka.topics=" + topic,
                        "kafka.consumer.group.id=" + topic,
                        "kafka.consumer.auto.offset.reset=earliest")
                .channel("c1", "memory", "capacity=100000")
                .sink("k1", "null", "c1")
                .writeIn(home);
        List<String> command = List.of(
                AgentProcess.SCRIPTS.resolve("agent").toString(), "-f", conf.toString(), "-n", "a1", "-Xmx256m");

        try (AgentProcess agent = new AgentProcess(home, Map.of(), command)) {
            agent.until(() -> kafka.committed(topic) == records);
            agent.stop();
            assertThat(agent.printed()).doesNotContain("OutOfMemoryError", "ERROR");
        } finally {
            kafka.admin().deleteTopics(List.of(topic)).all().get();
        }
    }
}
