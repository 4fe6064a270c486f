package dev.millrace.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.millrace.api.UnreachableException;
import dev.millrace.api.config.ConfigException;
import dev.millrace.api.config.Registry;
import dev.millrace.api.config.Settings;
import dev.millrace.bulk.LoadConfig;
import dev.millrace.bulk.run.Coordinator;
import dev.millrace.bulk.run.Counts;
import dev.millrace.bulk.run.Meter;
import dev.millrace.bulk.run.RunFiles;
import dev.millrace.storage.LocalFiles;
import dev.millrace.testkit.KafkaBroker;
import dev.millrace.testkit.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KafkaOutputTest {
    @TempDir
    Path folder;

    private void put(String rows) throws IOException {
        Files.writeString(Files.createDirectories(folder.resolve("in")).resolve("a"), rows);
    }

    private Counts run(String out) throws IOException {
        Path config = Files.writeString(
                folder.resolve("config.yml"),
                "in: {type: file, path_prefix: " + folder + "/in/, parser: {type: csv, newline: LF,"
                        + " columns: [{name: id, type: long}, {name: v, type: string}]}}\n"
                        + "exec: {reject_dir: " + folder + "/rejects}\n" + out);
        RunFiles files =
                new RunFiles(config, Optional.empty(), Optional.empty(), Optional.empty(), folder.resolve("home"));
        return new Coordinator(
                        files,
                        node -> new LoadConfig(Settings.tree(node, Registry.load(), warning -> {})),
                        new Meter(),
                        note -> {})
                .run()
                .counts();
    }

    @Test
    void aWrongKafkaOptionIsAConfigErrorWithoutCredentials() throws IOException {
        put("1,a\n");
        String config = "out: {type: kafka, topic: t, brokers: ";
        assertThatThrownBy(() -> run(config + "['me:s3cret@127.0.0.1']}"))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("write HOST:PORT")
                .hasMessageNotContaining("s3cret");
        assertThatThrownBy(() -> run(config + "['127.0.0.1:1'], other_producer_configs: {linger.ms: soon}}"))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("linger.ms");
    }

    @Test
    void rowsBecomeKafkaRecords() throws IOException {
        KafkaBroker kafka = KafkaBroker.shared();
        String topic = kafka.newTopic(1);
        put("1,a\n2,\n");
        String config = "out: {type: kafka, brokers: ['" + kafka.address() + "'], topic: " + topic
                + ", key_column_name: id, ignore_columns: [id]}";
        run(config);
        assertThat(kafka.records(topic))
                .map(record -> new String(record.key(), UTF_8) + new String(record.value(), UTF_8))
                .containsExactly("1{\"v\":\"a\"}", "2{\"v\":null}");
        put("3," + "x".repeat(2 << 20));
        assertThatThrownBy(() -> run(config)).hasMessageContaining("RecordTooLarge");
    }

    @Test
    void rowsThatKafkaRefusesAreNamedOrGoToTheRejectFile() throws Exception {
        KafkaBroker kafka = KafkaBroker.shared();
        String topic = Scratch.name();
        kafka.admin()
                .createTopics(List.of(new NewTopic(topic, 1, (short) 1).configs(Map.of("cleanup.policy", "compact"))))
                .all()
                .get();
        put("1,a\n2,\n3,c\n");
        String config =
                "out: {type: kafka, brokers: ['" + kafka.address() + "'], topic: " + topic + ", key_column_name: v";

        assertThat(run(config + ", stop_on_invalid_record: false}")).isEqualTo(new Counts(3, 2, 1));
        assertThat(kafka.records(topic))
                .map(record -> new String(record.key(), UTF_8))
                .containsExactly("a", "c");
        assertThat(LocalFiles.list(folder.resolve("rejects")))
                .singleElement()
                .satisfies(file -> assertThat(file).content().contains("\"row\":\"2,", "InvalidRecordException"));
        assertThatThrownBy(() -> run(config + "}"))
                .hasMessageContaining("in/a:2: the kafka output cannot send the row");
        // The failed run has aborted its transaction, with the good rows of the same page.
        await().untilAsserted(() -> assertThat(kafka.admin()
                        .describeProducers(List.of(new TopicPartition(topic, 0)))
                        .all()
                        .get()
                        .values())
                .flatMap(state -> state.activeProducers())
                .allSatisfy(producer ->
                        assertThat(producer.currentTransactionStartOffset()).isEmpty()));
        assertThat(kafka.records(topic)).hasSize(2);

        assertThatThrownBy(() -> run(config + ", transactions: off}")).hasMessageContaining("in/a:2");
        assertThat(kafka.records(topic)).hasSize(4);
    }

    @Test
    void brokersThatDoNotAnswerAreUnreachable() throws IOException {
        put("1,a\n");
        String config =
                "out: {type: kafka, topic: t, brokers: ['127.0.0.1:1'], other_producer_configs: {max.block.ms: 100}}";
        assertThatThrownBy(() -> run(config))
                .satisfies(failure -> assertThat(Stream.iterate(failure, Objects::nonNull, Throwable::getCause))
                        .hasAtLeastOneElementOfType(UnreachableException.class));
    }

    @Test
    void columnsChooseTheTopicAndThePartition() throws IOException {
        KafkaBroker kafka = KafkaBroker.shared();
        String topic = kafka.newTopic(2);
        String other = kafka.newTopic(2);
        put("1,\n0," + other + "\n2,\n1,not a topic\n");
        String config = "out: {type: kafka, brokers: ['" + kafka.address() + "'], topic: " + topic
                + ", topic_column: v, partition_column_name: id, stop_on_invalid_record: false}";
        assertThat(run(config)).isEqualTo(new Counts(4, 2, 2));
        assertThat(kafka.records(topic)).map(record -> record.partition()).containsExactly(1);
        assertThat(kafka.records(other)).map(record -> record.partition()).containsExactly(0);
    }
}
