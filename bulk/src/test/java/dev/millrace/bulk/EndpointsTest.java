package dev.millrace.bulk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.bulk.run.Counts;
import dev.millrace.records.config.ConfigException;
import dev.millrace.storage.LocalFiles;
import dev.millrace.testkit.HdfsCluster;
import dev.millrace.testkit.KafkaBroker;
import dev.millrace.testkit.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.Test;

class EndpointsTest extends Loads {
    private static String command(String line) {
        return "in: {type: command, command: '" + line + "', parser: {type: csv, columns: [{name: n, type: long}]}}\n";
    }

    @Test
    void rowsGoToHdfsAndBack() throws IOException {
        var hdfs = HdfsCluster.shared().newFolder();
        put("in/a", "1,a\n");
        put("in/b", "2,서울\n");
        run(in("") + out(hdfs.uri() + "/p"), "");
        run(in("") + out(hdfs.uri() + "/p"), "");
        run(files().replace(folder + "/in/", "'" + hdfs.uri() + "/p'"), "c");
        assertThat(hdfs.names()).containsExactly("p000.00.csv", "p001.00.csv");
        assertThat(output().finishedLines()).containsExactly("1,a", "2,서울");
    }

    @Test
    void commandsGiveAndTakeRowsAndTheirFailuresCount() throws IOException {
        String out = "out: {type: command, command: 'gzip -d > " + folder
                + "/part$INDEX', encoders: [{type: gzip}], formatter: {type: jsonl}}";
        run(command("seq 100000") + out, "");
        assertThat(Files.readAllLines(folder.resolve("part0"))).hasSize(100_000).endsWith("{\"n\":100000}");
        assertThatThrownBy(() -> run(command("seq 3; exit 7") + out(folder + "/out/p"), ""))
                .hasMessage("the command ended with status 7");
        assertThatThrownBy(() -> run(command("seq 3") + out.replace("gzip -d", "cat >/dev/null; false"), ""))
                .hasMessage("the command ended with status 1");
        assertThat(output().names()).isEmpty();
    }

    @Test
    void aWrongKafkaOptionIsAConfigErrorWithoutCredentials() throws IOException {
        put("in/a", "1,a\n");
        String config = in("") + "out: {type: kafka, topic: t, brokers: ";
        assertThatThrownBy(() -> run(config + "['me:s3cret@127.0.0.1']}", ""))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("write HOST:PORT")
                .hasMessageNotContaining("s3cret");
        assertThatThrownBy(() -> run(config + "['127.0.0.1:1'], other_producer_configs: {linger.ms: soon}}", ""))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("linger.ms");
    }

    @Test
    void rowsBecomeKafkaRecords() throws IOException {
        KafkaBroker kafka = KafkaBroker.shared();
        String topic = kafka.newTopic(1);
        put("in/a", "1,a\n2,\n");
        String config = in("") + "out: {type: kafka, brokers: ['" + kafka.address() + "'], topic: " + topic
                + ", key_column_name: id, ignore_columns: [id]}";
        run(config, "");
        assertThat(kafka.records(topic))
                .map(record -> new String(record.key(), UTF_8) + new String(record.value(), UTF_8))
                .containsExactly("1{\"v\":\"a\"}", "2{\"v\":null}");
        put("in/a", "3," + "x".repeat(2 << 20));
        assertThatThrownBy(() -> run(config, "")).hasMessageContaining("RecordTooLarge");
    }

    @Test
    void rowsThatKafkaRefusesAreNamedOrGoToTheRejectFile() throws Exception {
        KafkaBroker kafka = KafkaBroker.shared();
        String topic = Scratch.name();
        kafka.admin()
                .createTopics(List.of(new NewTopic(topic, 1, (short) 1).configs(Map.of("cleanup.policy", "compact"))))
                .all()
                .get();
        put("in/a", "1,a\n2,\n3,c\n");
        String config = in("") + "out: {type: kafka, brokers: ['" + kafka.address() + "'], topic: " + topic
                + ", key_column_name: v";

        assertThat(run(config + ", stop_on_invalid_record: false}", "")).isEqualTo(new Counts(3, 2, 1));
        assertThat(kafka.records(topic))
                .map(record -> new String(record.key(), UTF_8))
                .containsExactly("a", "c");
        assertThat(LocalFiles.list(folder.resolve("rejects")))
                .singleElement()
                .satisfies(file -> assertThat(file).content().contains("\"row\":\"2,", "InvalidRecordException"));
        assertThatThrownBy(() -> run(config + "}", ""))
                .hasMessageContaining("in/a:2: the kafka output cannot send the row");
    }

    @Test
    void aCutArchiveIsNamed() throws IOException {
        Path seed = Example.writeIn(folder.resolve("in"));
        Files.delete(seed);
        Path archive = folder.resolve("in/csv/sample_01.csv.gz");
        Files.write(archive, Arrays.copyOf(Files.readAllBytes(archive), 60));
        assertThatThrownBy(() -> run(files().replace("parser:", "decoders: [{type: gzip}], parser:"), ""))
                .hasMessageStartingWith(archive.toString());
    }
}
