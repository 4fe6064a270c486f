package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.storage.LocalFiles;
import dev.millrace.testkit.DuckDb;
import dev.millrace.testkit.Output;
import dev.millrace.testkit.Scratch;
import java.io.BufferedWriter;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Input at the stated limits, in a heap of 256 MB. */
class SmallHeapIT {
    private static final int FOLDERS = 2500;

    @TempDir
    Path home;

    private final int port = Scratch.port();
    private final Random random = new Random(1);

    private String noise(int length) {
        byte[] bytes = new byte[length / 4 * 3];
        random.nextBytes(bytes);
        return Base64.getEncoder().encodeToString(bytes);
    }

    @ParameterizedTest
    @CsvSource({
        "Parquet, memory, 400, 400000, ''",
        "Parquet, file, 8, 16000000, ''",
        "Parquet, file, 8, 16000000, \\n",
        "Parquet, memory, 12, 16000000, 서",
        "Avro, memory, 8, 16000000, ''"
    })
    void largeEventsReachATable(String fileType, String channel, int events, int length, String first)
            throws Exception {
        Path log = home.resolve("app.log");
        try (BufferedWriter lines = Files.newBufferedWriter(log)) {
            for (int id = 0; id < events; id++) {
                lines.write("{\"id\":" + id + ",\"text\":\"" + first + noise(length) + "\"}\n");
            }
        }
        Path records = Files.writeString(
                home.resolve("records.yml"),
                "parser: {type: jsonl, columns: [{name: id, type: long}, {name: text, type: string}]}");
        Output output = Output.local(home.resolve("out"));
        Conf conf = new Conf()
                .tail(log, "c1")
                .channel("c1", channel, "capacity=10000")
                .files("k1", output, "c1", "hdfs.fileType=" + fileType, "records=" + records, "hdfs.idleTimeout=1");
        try (AgentProcess agent = AgentProcess.start(home, conf, "-Xmx256m")) {
            agent.until(() -> finishedBytes() > 0.99 * events * length);
            agent.stop();
        }
        if (fileType.equals("Parquet")) {
            assertThat(DuckDb.query("select count(*), count(distinct id), min(length(text)) from "
                            + DuckDb.table(output, home.resolve("copy"))))
                    .containsExactly(events + "|" + events + "|" + (first.isEmpty() ? length : length + 1));
        }
    }

    @Test
    void thousandsOfFoldersAreWrittenAtOnce() throws Exception {
        Path log = home.resolve("app.log");
        Files.write(
                log,
                IntStream.range(0, 2 * FOLDERS)
                        .mapToObj(id -> id % FOLDERS + " " + noise(100))
                        .toList());
        Conf conf = new Conf()
                .tail(
                        log,
                        "c1",
                        "interceptors=i",
                        "interceptors.i.type=regex_extractor",
                        "interceptors.i.regex=^(\\d+)",
                        "interceptors.i.serializers=s",
                        "interceptors.i.serializers.s.name=folder")
                .channel("c1", "memory", "capacity=10000")
                .files(
                        "k1",
                        Output.local(home.resolve("out")),
                        "c1",
                        "hdfs.path=" + home.resolve("out/%{folder}"),
                        "hdfs.fileType=CompressedStream",
                        "hdfs.codeC=snappy");
        Path positions = Path.of(log + "-positions");
        try (AgentProcess agent = AgentProcess.start(home, conf, "-Xmx256m")) {
            agent.until(
                    () -> Files.exists(positions) && Files.readString(positions).contains(":" + Files.size(log)));
        }
        assertThat(LocalFiles.list(home.resolve("out"))).hasSize(FOLDERS);
    }

    private long finishedBytes() throws IOException {
        return LocalFiles.list(home.resolve("out")).stream()
                .filter(file -> !file.getFileName().toString().startsWith("."))
                .mapToLong(file -> file.toFile().length())
                .sum();
    }

    private int post(int events, IntFunction<String> event) throws Exception {
        String json = IntStream.range(0, events).mapToObj(event).collect(Collectors.joining(",", "[", "]"));
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port))
                .version(HttpClient.Version.HTTP_1_1)
                .POST(HttpRequest.BodyPublishers.ofString(json))
                .build();
        return HttpClient.newHttpClient()
                .send(request, HttpResponse.BodyHandlers.discarding())
                .statusCode();
    }

    @ParameterizedTest
    @ValueSource(strings = {"memory", "file"})
    void theLargestRequestsAreTakenAndTheHeaviestRefused(String channel) throws Exception {
        Output output = Output.local(home.resolve("out"));
        Conf conf = new Conf()
                .source("r1", "http", "c1", "bind=127.0.0.1", "port=" + port)
                .channel("c1", channel, "capacity=1000000", "keep-alive=60")
                .files("k1", output, "c1");
        String huge = noise(33_000_000);
        try (AgentProcess agent = AgentProcess.start(home, conf, "-Xmx256m")) {
            agent.untilPrinted("listens on");
            assertThat(post(
                            300_000,
                            id -> "{\"headers\":{\"name" + id % 900 + "\":\"" + id + "\"},\"body\":\"" + id + "\"}"))
                    .as(agent::printed)
                    .isEqualTo(200);
            for (int i = 0; i < 3; i++) {
                assertThat(post(1, id -> "{\"body\":\"" + huge + "\"}"))
                        .as(agent::printed)
                        .isEqualTo(200);
            }
            assertThat(post(
                            999,
                            id -> IntStream.range(0, 999)
                                    .mapToObj(name -> "\"" + id + "-" + name + "\":\"value\"")
                                    .collect(Collectors.joining(",", "{\"headers\":{", "}}"))))
                    .as(agent::printed)
                    .isIn(413, 503);
            agent.until(() -> finishedBytes() > 3L * huge.length() + 1_988_890);
            agent.stop();
        }
        List<String> lines = output.finishedLines();
        assertThat(lines.stream().filter(huge::equals).count()).isEqualTo(3);
        assertThat(lines.size()).isEqualTo(300_003);
    }
}
