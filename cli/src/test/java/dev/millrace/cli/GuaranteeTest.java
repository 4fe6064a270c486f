package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.agent.config.ConfigLoader;
import dev.millrace.agent.config.Topology;
import dev.millrace.agent.inspect.Guarantee;
import dev.millrace.api.config.Problems;
import dev.millrace.api.config.Registry;
import dev.millrace.api.sink.Sink;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Checks the table of guarantees against what the built-in components declare. Nothing is started. */
class GuaranteeTest {
    private static final Registry REGISTRY = Registry.load();
    private static final String BROKERS = "kafka.bootstrap.servers=127.0.0.1:1";

    @TempDir
    Path folder;

    private Conf source(String type, String channel) {
        Conf conf = new Conf().channel("c1", channel);
        return switch (type) {
            case "kafka" -> conf.source("r1", type, "c1", BROKERS, "kafka.topics=in");
            case "taildir" -> conf.tail(folder.resolve("app.log"), "c1");
            default -> conf.source("r1", type, "c1", "bind=127.0.0.1", "port=1");
        };
    }

    private Conf sink(Conf conf, String name, String kind) {
        return switch (kind) {
            case "hdfs" -> conf.sink(name, "hdfs", "c1", "hdfs.path=hdfs://127.0.0.1:1/logs");
            case "local" -> conf.sink(name, "hdfs", "c1", "hdfs.path=" + folder.toUri());
            case "kafka" -> conf.sink(name, "kafka", "c1", BROKERS, "allowTopicOverride=false");
            case "plain kafka" -> sink(conf, name, "kafka").add("sinks", name, "kafka.transactions=off");
            default -> conf.sink(name, kind, "c1", "hostname=127.0.0.1", "port=1");
        };
    }

    private List<String> levels(Conf conf, Map<String, Sink.Degradation> degraded) throws IOException {
        Problems problems = new Problems();
        Topology topology = ConfigLoader.load(List.of(conf.writeIn(folder)), "a1", REGISTRY, problems)
                .orElseThrow(() -> new AssertionError(problems.all().toString()));
        return Guarantee.through(topology.channels().get(0), topology, degraded).stream()
                .map(path -> path.source() + " to " + path.sink() + ": "
                        + path.afterCrash().level() + ", "
                        + path.afterLostMachine().level())
                .toList();
    }

    @ParameterizedTest
    @CsvSource({
        "kafka, memory, hdfs, exactly once, exactly once",
        "kafka, file, kafka, exactly once, exactly once",
        "kafka, memory, plain kafka, at least once, at least once",
        "kafka, memory, local, exactly once, at least once",
        "kafka, file, avro, at least once, at least once",
        "taildir, memory, hdfs, exactly once, at least once",
        "taildir, memory, kafka, exactly once, at least once",
        "http, file, kafka, each accepted event exactly once, may lose events",
        "http, file, avro, at least once, may lose events",
        "http, memory, hdfs, may lose events, may lose events",
    })
    void followsTheTable(String source, String channel, String sink, String crash, String lostMachine)
            throws IOException {
        assertThat(levels(sink(source(source, channel), "k1", sink), Map.of()))
                .containsExactly("r1 to k1: " + crash + ", " + lostMachine);
    }

    @Test
    void theWeakestSinkOfAGroupDecides() throws IOException {
        Conf conf = sink(sink(source("kafka", "memory"), "k1", "hdfs"), "k2", "local")
                .add("sinkgroups", "g1", "sinks=k1 k2", "processor.type=failover");

        assertThat(levels(conf, Map.of()))
                .containsExactly("r1 to k1: exactly once, at least once", "r1 to k2: exactly once, at least once");
    }

    @Test
    void anOptionalChannelPromisesNothing() throws IOException {
        Conf conf = sink(source("kafka", "file"), "k1", "hdfs")
                .channel("c2", "memory")
                .add("sources", "r1", "channels=c1 c2", "selector.optional=c1");

        assertThat(levels(conf, Map.of())).containsExactly("r1 to k1: may lose events, may lose events");
    }

    @Test
    void theKafkaChannelHasAPathToTheBrokersAndOneFromThem() throws IOException {
        Conf conf = sink(source("http", "kafka"), "k1", "hdfs").add("channels", "c1", BROKERS);

        assertThat(levels(conf, Map.of()))
                .containsExactly(
                        "r1 to c1 writer: each accepted event exactly once, each accepted event exactly once",
                        "c1 reader to k1: exactly once, exactly once");
    }

    @ParameterizedTest
    @CsvSource({"hdfs, true, exactly once", "kafka, false, at least once"})
    void aSinkThatCannotKeepRecordsPromisesLess(String sink, boolean isExactlyOnce, String crash) throws IOException {
        assertThat(levels(
                        sink(source("kafka", "memory"), "k1", sink),
                        Map.of("k1", new Sink.Degradation("refused", isExactlyOnce))))
                .containsExactly("r1 to k1: " + crash + ", at least once");
    }
}
