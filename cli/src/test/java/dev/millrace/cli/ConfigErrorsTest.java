package dev.millrace.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.agent.config.ConfigLoader;
import dev.millrace.api.config.Problems;
import dev.millrace.api.config.Registry;
import dev.millrace.storage.LocalFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConfigErrorsTest {
    private static final String VALID = """
            a1.sources = r1
            a1.channels = buffer
            a1.sinks = k1
            a1.sources.r1.type = seq
            a1.sources.r1.channels = buffer
            a1.channels.buffer.type = memory
            a1.sinks.k1.type = null
            a1.sinks.k1.channel = buffer
            """;

    @TempDir
    Path folder;

    private List<String> problems(String agent, byte[] content) throws IOException {
        Path file = Files.write(folder.resolve("agent.conf"), content);
        Problems problems = new Problems();
        assertThat(ConfigLoader.load(List.of(file), agent, Registry.load(), problems)
                        .isEmpty())
                .isEqualTo(problems.hasErrors());
        return problems.all().stream()
                .map(problem -> problem.toString().replace(file.toString(), ""))
                .toList();
    }

    private List<String> problems(String more) throws IOException {
        return problems("a1", (VALID + more).getBytes(UTF_8));
    }

    @Test
    void everyErrorIsListedWithItsLine() throws IOException {
        assertThat(problems("""
                a1.sinks.k1.channel = bufer
                a1.sinks.k1.type = hfds
                a1.sources.r1.totalEvents = many
                a1.sources.r1.batchSize = 101
                a1.sources.r1.interceptors = i1
                a1.sources.r1.selector.optional = other
                """))
                .satisfiesExactly(
                        line -> assertThat(line)
                                .startsWith(":9: error: a1.sinks.k1.channel = bufer")
                                .endsWith("did you mean buffer?"),
                        line -> assertThat(line)
                                .startsWith(":10: error: a1.sinks.k1.type = hfds")
                                .contains("file_roll"),
                        line -> assertThat(line)
                                .isEqualTo(":11: error: a1.sources.r1.totalEvents = many: write a whole number"),
                        line -> assertThat(line)
                                .startsWith(":12: error: a1.sources.r1.batchSize = 101")
                                .contains("transactionCapacity"),
                        line -> assertThat(line)
                                .isEqualTo(":13: error: a1.sources.r1.interceptors.i1.type is required"),
                        line -> assertThat(line)
                                .startsWith(":14: error:")
                                .contains("other is not one of this source's channels"));
    }

    @Test
    void keysWithoutEffectAreWarnings() throws IOException {
        assertThat(problems("""
                a1.channels.buffer.capactiy = 5
                a1.sinks.k2.type = logger
                a1.sinks.k2.channel = buffer
                a1.sink.k1.batchSize = 5
                al.sinks.k1.batchSize = 5
                a1.sinks.k1.batchSize =
                """))
                .containsExactly(
                        ":9: warning: a1.channels.buffer.capactiy is not a known key and has no effect; did you mean capacity?",
                        ":11: warning: a1.sinks.k2.channel has no effect, since k2 is not listed in sinks; did you mean k1?",
                        ":12: warning: a1.sink.k1.batchSize is not a known key and has no effect; did you mean sinks?",
                        ":13: warning: al.sinks.k1.batchSize belongs to no agent and has no effect; did you mean a1?");
    }

    @Test
    void anOldKeyStillWorks() throws IOException {
        assertThat(problems("""
                a1.sources.r1.type = org.apache.flume.source.kafka.KafkaSource
                a1.sources.r1.kafka.bootstrap.servers = broker:9092
                a1.sources.r1.topic = events
                """)).containsExactly(":11: warning: a1.sources.r1.topic is an old name for kafka.topics");
    }

    @Test
    void aWrongAgentNameListsTheRightOnes() throws IOException {
        assertThat(problems("agent", (VALID + "other.channels = c").getBytes(UTF_8)))
                .containsExactly(": error: there is no agent named agent; the file defines a1, other");
    }

    @Test
    void otherEncodingsAreNamedUnlessOnlyACommentHasThem() throws IOException {
        assertThat(problems("a1", VALID.getBytes(java.nio.charset.StandardCharsets.UTF_16)))
                .singleElement()
                .asString()
                .contains("UTF-16");
        assertThat(problems("a1", (VALID + "# café\n").getBytes(ISO_8859_1))).isEmpty();
        assertThat(problems("a1", (VALID + "a1.sinks.k1.note = café\n").getBytes(ISO_8859_1)))
                .contains(":9: error: this line is not UTF-8; save the file as UTF-8");
    }

    @Test
    void theShippedConfigsHaveNoProblem() throws IOException {
        System.setProperty("millrace.home", "/opt/millrace");
        List<Path> configs = LocalFiles.list(Path.of("../conf")).stream()
                .filter(file -> file.toString().endsWith(".conf"))
                .toList();
        assertThat(configs).isNotEmpty();
        Files.copy(Path.of("../conf/orders.yml"), folder.resolve("orders.yml"));
        for (Path config : configs) {
            assertThat(problems("agent1", Files.readAllBytes(config))).isEmpty();
        }
    }

    @Test
    void credentialsInAPathAreNotShown() throws IOException {
        assertThat(problems("a1.sinks.k1.type = hdfs\na1.sinks.k1.hdfs.path = s3n://key:s3/cret@bucket/x"))
                .singleElement()
                .asString()
                .contains("s3n://***@bucket/x");
    }

    @Test
    void everyErrorOfARecordsFileIsListed() throws IOException {
        Files.writeString(folder.resolve("r.yml"), """
                parser:
                  type: jsonl
                  charset: none
                  columns: [{name: id, type: lnog}]
                filters: [{type: renam}]
                """);
        assertThat(problems("""
                a1.sinks.k1.type = hdfs
                a1.sinks.k1.hdfs.path = /logs
                a1.sinks.k1.hdfs.fileType = Parquet
                a1.sinks.k1.records = r.yml
                """))
                .allMatch(line -> line.startsWith(":12: error: a1.sinks.k1.records = r.yml: "))
                .satisfiesExactly(
                        line -> assertThat(line).contains("r.yml:3: error: parser.charset"),
                        line -> assertThat(line).contains("r.yml:4: error: parser.columns.type"),
                        line -> assertThat(line).contains("r.yml:5: error: filters.type"));
    }

    @Test
    void twoChannelsMayNotShareAFolder() throws IOException {
        assertThat(problems("""
 a1.channels = buffer copy
 a1.channels.buffer.type = file
 a1.channels.buffer.dataDirs = /var/lib/data
 a1.channels.copy.type = file
 a1.channels.copy.dataDirs = /var/lib/data
 """)).singleElement().asString().contains(":12: error", "its own dataDirs");
    }

    @Test
    void whatFlumeLetsPassIsNoError() throws IOException {
        assertThat(problems("""
 a1.sinks.k1.type = hdfs
 a1.sinks.k1.hdfs.path = /logs/\\uFFFD
 a1.sinks.k1.hdfs.rollSize = -1
 a1.sinks.k1.hdfs.roundUnit = day
 a1.sinks.k1 = hdfs
 """))
                .containsExactly(
                        ":13: warning: a1.sinks.k1 is not a known key and has no effect; did you mean k1.type?");
    }
}
