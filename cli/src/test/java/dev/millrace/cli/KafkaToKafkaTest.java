package dev.millrace.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.agent.Agent;
import dev.millrace.agent.state.DeadLetterFile;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.KafkaBroker;
import java.nio.file.Files;
import java.time.Clock;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Keys, headers and tombstones come out of a flow as they went in. */
class KafkaToKafkaTest extends InProcessAgents {
    private static final int RECORDS = 6;

    private final KafkaBroker kafka = KafkaBroker.shared();
    private final String servers = "kafka.bootstrap.servers=" + kafka.address();
    private final String from = kafka.newTopic(1);
    private final String to = kafka.newTopic(1);

    @BeforeEach
    void fillTopic() {
        KafkaBroker.send(
                kafka.address(),
                Stream.of(
                        record("\377\n", "one", "\200\0"),
                        record("\376\n", null, (String) null),
                        record("", "", ""),
                        record(null, "four", "a", null, "\377", ""),
                        record("\357\277\275", null),
                        record("text", "six", "a", "b")));
    }

    private ProducerRecord<byte[], byte[]> record(String key, String value, String... traces) {
        var record = new ProducerRecord<>(from, bytes(key), bytes(value));
        Stream.of(traces).forEach(trace -> record.headers().add("trace", bytes(trace)));
        return record;
    }

    private static byte[] bytes(String text) {
        return text == null ? null : text.getBytes(ISO_8859_1);
    }

    private List<String> contents(String topic) {
        return kafka.records(topic).stream()
                .map(record -> Arrays.toString(record.key())
                        + Arrays.toString(record.value())
                        + Stream.of(record.headers().toArray())
                                .map(header -> header.key() + Arrays.toString(header.value()))
                                .toList())
                .toList();
    }

    private Conf source(String... settings) {
        return new Conf()
                .source(
                        "r1",
                        "kafka",
                        "c1",
                        Components.with(
                                List.of(
                                        servers,
                                        "kafka.topics=" + from,
                                        "kafka.consumer.group.id=" + from,
                                        "kafka.consumer.auto.offset.reset=earliest",
                                        "header.t=trace"),
                                settings));
    }

    private Conf withSink(Conf conf, String... settings) {
        return conf.sink(
                "k1",
                "kafka",
                "c1",
                Components.with(
                        List.of(servers, "kafka.topic=" + to, "allowTopicOverride=false", "header.t=trace"), settings));
    }

    private void run(Conf conf, String counter) throws Exception {
        try (Agent agent = start(conf)) {
            awaitCount(agent, counter, RECORDS);
        }
    }

    private void deliver(Conf conf) throws Exception {
        run(conf, "SINK.k1.EventDrainSuccessCount");
    }

    @Test
    void throughInterceptorsAndASelector() throws Exception {
        deliver(withSink(source(
                        "interceptors=i1 i2",
                        "interceptors.i1.type=remove_header",
                        "interceptors.i1.matching=(?!key$|t$).*",
                        "interceptors.i2.type=search_replace",
                        "interceptors.i2.searchPattern=one",
                        "interceptors.i2.replaceString=one",
                        "selector.type=multiplexing",
                        "selector.header=key",
                        "selector.default=c1")
                .channel("c1", "memory")));
        assertThat(contents(to)).isEqualTo(contents(from));
    }

    @Test
    void aHeaderThatAnInterceptorSetsReplacesAllItsValues() throws Exception {
        deliver(withSink(source(
                        "interceptors=i1",
                        "interceptors.i1.type=static",
                        "interceptors.i1.key=t",
                        "interceptors.i1.value=1",
                        "interceptors.i1.preserveExisting=false")
                .channel("c1", "memory")));
        assertThat(contents(to)).hasSize(RECORDS).allMatch(record -> record.endsWith("[trace[49]]"));
    }

    @Test
    void throughTheDiskOfAFileChannel() throws Exception {
        run(
                source().channel(
                                "c1",
                                "file",
                                "dataDirs=" + folder.resolve("data"),
                                "checkpointDir=" + folder.resolve("check"))
                        .files("k1", blocked("nowhere"), "c1"),
                "SOURCE.r1.EventAcceptedCount");
        deliver(withSink(new Conf()
                .channel(
                        "c1",
                        "file",
                        "dataDirs=" + folder.resolve("data"),
                        "checkpointDir=" + folder.resolve("check"))));
        assertThat(contents(to)).isEqualTo(contents(from));
    }

    @Test
    void throughAKafkaChannel() throws Exception {
        String between = kafka.newTopic(1);
        deliver(withSink(source().channel(
                        "c1", "kafka", servers, "kafka.topic=" + between, "kafka.consumer.group.id=" + between)));
        assertThat(contents(to)).isEqualTo(contents(from));
    }

    @Test
    void throughDeadLetters() throws Exception {
        run(withSink(source().channel("c1", "memory"), "partitionIdHeader=topic"), "SINK.k1.DeadLetterCount");
        for (DeadLetterFile file : DeadLetterFile.list(DeadLetterFile.folder(folder.resolve("state")))) {
            assertThat(Files.readString(file.path())).contains("\"headersBase64\":{\"key\":\"/wo=\"");
            file.requestResend(folder.resolve("state"), Clock.systemUTC());
        }
        deliver(withSink(source().channel("c1", "memory")));
        assertThat(contents(to)).isEqualTo(contents(from));
    }

    @Test
    void aBinaryKeyIsEscapedInAPathAndInText() throws Exception {
        String key = "%FE%0A";
        deliver(source("interceptors=i1", "interceptors.i1.type=remove_header", "interceptors.i1.matching=(?!key$).*")
                .channel("c1", "memory")
                .files(
                        "k1",
                        output("out"),
                        "c1",
                        "hdfs.path=" + output("out").uri() + "/%{key}",
                        "serializer=header_and_text"));
        try (var files = Files.list(folder.resolve("out").resolve(key))) {
            assertThat(files.toList())
                    .singleElement()
                    .satisfies(file -> assertThat(Files.readString(file))
                            .startsWith("{key=" + key + "} ")
                            .hasLineCount(1));
        }
    }
}
