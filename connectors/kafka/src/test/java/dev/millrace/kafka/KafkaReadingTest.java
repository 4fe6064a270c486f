package dev.millrace.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.millrace.testkit.Events;
import dev.millrace.testkit.KafkaBroker;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the source reads, what it reports, and how much it holds at once. */
class KafkaReadingTest extends KafkaFixture {
    KafkaReadingTest() {
        super(KafkaBroker.shared());
    }

    private KafkaProducer<String, String> producer(String key, String value) {
        return new KafkaProducer<>(
                Map.of("bootstrap.servers", kafka.address(), "max.in.flight.requests.per.connection", 1, key, value),
                new StringSerializer(),
                new StringSerializer());
    }

    @Test
    void onlyCommittedTransactionsAreRead() throws Exception {
        try (var producer = producer("transactional.id", topic)) {
            producer.initTransactions();
            producer.beginTransaction();
            producer.send(new ProducerRecord<>(topic, "aborted")).get();
            producer.abortTransaction();
            producer.beginTransaction();
            producer.send(new ProducerRecord<>(topic, "committed")).get();
            start(EARLIEST).pollUntil(() -> count("LagEvents") == 1);
            assertThat(harness.timesCaughtUp()).isZero();
            producer.commitTransaction();
        }
        harness.pollUntil(() -> harness.timesCaughtUp() > 0);
        harness.close();

        assertThat(harness.bodies()).containsExactly("committed");
        assertThat(committed().offset()).as("two records and two markers").isEqualTo(4);
    }

    @Test
    void theLagMovesWhileTheSourceIsPausedAndRemovedRecordsAreCounted() throws Exception {
        send("a");
        start(EARLIEST).read(1);
        harness.close();
        kafka.send(topic, 1, Events.numbers(0, 7));
        kafka.admin()
                .deleteRecords(Map.of(partition, RecordsToDelete.beforeOffset(6)))
                .all()
                .get();
        assertThat(start().read(3)).containsExactly("a", "5", "6");
        assertThat(count("EventLostCount")).isEqualTo(5);

        harness.reader().hold();
        kafka.send(topic, 1, Events.numbers(0, 100));
        await().pollInSameThread().atMost(Duration.ofSeconds(30)).until(() -> {
            harness.reader().hold();
            return count("LagEvents") == 100;
        });
    }

    @Test
    void aPartitionIsExpectedUntilItIsReadToItsEnd() throws Exception {
        kafka.send(topic, 1, Events.numbers(0, 50));
        start(EARLIEST, "kafka.consumer.max.poll.records=1").read(10);
        assertThat(harness.expected()).containsExactly(harness.positions().get(0).stream());
        assertThat(harness.timesCaughtUp()).isZero();

        harness.pollUntil(() -> harness.timesCaughtUp() > 0);
        assertThat(harness.bodies()).hasSize(50);
        assertThat(harness.expected()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"zstd, classic", "gzip, classic", "lz4, consumer", "snappy, classic", "none, classic"})
    void aPollHoldsLittleOfTheShareHoweverWellRecordsCompress(String codec, String protocol) throws Exception {
        harness.budget().divideAmong(20, 1, 1);
        List<String> lines =
                IntStream.range(0, 100).mapToObj(i -> i + "x".repeat(100_000)).toList();
        try (var producer = producer("compression.type", codec)) {
            for (String line : lines) {
                producer.send(new ProducerRecord<>(topic, "key", line)).get();
            }
        }
        start(EARLIEST, "kafka.consumer.group.protocol=" + protocol);

        for (int read = 0; read < lines.size(); ) {
            int added = harness.read(read + 1).size() - read;
            assertThat(added * 100_000L).isLessThan(harness.memoryShare() / 2);
            read += added;
        }
        assertThat(harness.bodies().equals(lines)).isTrue();
    }
}
