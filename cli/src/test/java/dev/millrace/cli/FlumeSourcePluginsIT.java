package dev.millrace.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testkit.Components;
import dev.millrace.testkit.Events;
import dev.millrace.testkit.Output;
import dev.millrace.testkit.Scratch;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the Flume plugins that are parts of a source: deserializers, http handlers and selectors. */
class FlumeSourcePluginsIT {
    private static final String SAMPLES = "dev.millrace.samples.";

    @TempDir
    Path home;

    private AgentProcess start(Conf conf) throws IOException {
        return AgentProcess.start(
                home,
                conf,
                "--classpath",
                Path.of("../plugins/target/test-classes").toAbsolutePath().toString());
    }

    private Conf spooling(String channels, String... more) throws IOException {
        return new Conf()
                .source(
                        "r1",
                        "spooldir",
                        channels,
                        Components.with(
                                List.of(
                                        "spoolDir=" + Files.createDirectories(home.resolve("in")),
                                        "quietPeriod=0",
                                        "deserializer=" + SAMPLES + "Records",
                                        "deserializer.separator=;"),
                                more));
    }

    @Test
    void aDeserializerAndASelectorGiveEachEventOnceThroughKills() throws Exception {
        Output even = Output.local(home.resolve("even"));
        Output odd = Output.local(home.resolve("odd"));
        Conf conf = spooling("c1 c2", "selector.type=" + SAMPLES + "Parity", "selector.even=c1", "selector.odd=c2")
                .channel("c1", "memory")
                .channel("c2", "file")
                .files("k1", even, "c1")
                .files("k2", odd, "c2");
        List<String> numbers = Events.numbers(0, 400_000);
        Files.writeString(home.resolve("in/a"), String.join(";", numbers) + ";no number");
        for (int kill = 0; kill < 2; kill++) {
            long before = even.bytes();
            try (AgentProcess agent = start(conf)) {
                agent.until(() -> even.bytes() > before + 100_000);
            }
            assertThat(home.resolve("in/a")).exists();
        }
        try (AgentProcess agent = start(conf)) {
            agent.until(() -> Files.exists(home.resolve("in/a.COMPLETED")));
            agent.stop();
            assertThat(agent.printed()).doesNotContain("same way");
        }
        Map<Boolean, List<String>> isEven =
                numbers.stream().collect(Collectors.partitioningBy(number -> Integer.parseInt(number) % 2 == 0));
        assertThat(even.finishedLines().stream()
                        .mapToInt(Integer::parseInt)
                        .sorted()
                        .mapToObj(Integer::toString)
                        .toList())
                .isEqualTo(isEven.get(true));
        assertThat(odd.finishedLines().stream()
                        .mapToInt(Integer::parseInt)
                        .sorted()
                        .mapToObj(Integer::toString)
                        .toList())
                .isEqualTo(Stream.concat(Stream.of("0"), isEven.get(false).stream())
                        .toList());
        try (AgentProcess letters = AgentProcess.millrace(home, "dead-letters", "list", "-f", "agent.conf")) {
            letters.awaitEnd();
            assertThat(letters.printed()).contains("NumberFormatException");
        }
    }

    @Test
    void aFileOnWhichADeserializerFailsGivesNothingAndOneThatGrowsGoesOnFromItsMark() throws Exception {
        Output output = Output.local(home.resolve("out"));
        Conf conf = spooling("c1", "batchSize=1", "trackingPolicy=tracker_dir")
                .channel("c1", "memory")
                .files("k1", output, "c1");
        Files.writeString(home.resolve("in/bad"), "never;boom");
        Files.writeString(home.resolve("in/latin"), "never;café;", ISO_8859_1);
        Path good = Files.writeString(home.resolve("in/good"), "안녕;😀");
        try (AgentProcess agent = start(conf)) {
            agent.until(() -> Files.exists(home.resolve("in/.flumespool/good.COMPLETED")));
            long before = output.bytes();
            Files.writeString(good, "more;", StandardOpenOption.APPEND);
            agent.until(() -> output.bytes() > before);
            agent.stop();
            assertThat(agent.printed())
                    .contains("bad.FAILED aside: a plugin threw", "latin.FAILED aside: it is not in")
                    .doesNotContain("boom");
        }
        assertThat(output.finishedLines()).containsExactly("안녕", "😀", "more");
    }

    @Test
    void aHandlerSeesAServletRequestAndItsFailuresStoreNothing() throws Exception {
        int port = Scratch.port();
        Output output = Output.local(home.resolve("out"));
        Conf conf = new Conf()
                .source(
                        "r1",
                        "http",
                        "c1",
                        "bind=127.0.0.1",
                        "port=" + port,
                        "handler=" + SAMPLES + "LinesHandler",
                        "handler.header=x-n")
                .channel("c1", "memory")
                .files("k1", output, "c1", "serializer=header_and_text");
        try (AgentProcess agent = start(conf)) {
            agent.untilPrinted("listens on");
            assertThat(post(port, "a\n", "X-Other", "1")).isEqualTo("400 send x-n");
            assertThat(post(port, "a\n", "X-N", "private")).startsWith("500");
            assertThat(post(port, "é\n", "X-N", "1")).isEqualTo("200");
            assertThat(post(port, "q=2", "X-N", "2", "Content-Type", "application/x-www-form-urlencoded"))
                    .isEqualTo("200");
            agent.stop();
            assertThat(agent.printed())
                    .contains("a plugin threw java.lang.NumberFormatException")
                    .doesNotContain("private");
        }
        assertThat(output.finishedLines())
                .containsExactly(
                        "{q=1, request=POST /in 127.0.0.1 1} é",
                        "{q=1, request=POST /in 127.0.0.1 1} end",
                        "{q=1,2, request=POST /in 127.0.0.1 2} end");
    }

    private static String post(int port, String body, String... headers) throws Exception {
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/in?q=1"))
                .headers(headers)
                .POST(HttpRequest.BodyPublishers.ofString(body))
                .build();
        HttpResponse<String> response = HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString());
        return (response.statusCode() + " " + response.body()).strip();
    }
}
