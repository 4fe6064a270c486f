package dev.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.agent.monitor.ControlSocket;
import dev.millrace.api.load.Data;
import dev.millrace.records.json.Json;
import dev.millrace.storage.LocalFiles;
import dev.millrace.testkit.Installed;
import dev.millrace.testkit.Output;
import dev.millrace.testkit.Scratch;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class MonitorIT extends Commands {
    private static final String MARKUP = "<img src=x onerror=document.title='run'>";

    private final int port = Scratch.port();
    private AgentProcess agent;

    /** Its header has markup, and so has the path on which its sink fails until the file in its way is deleted. */
    @BeforeEach
    void start() throws IOException {
        put("app.log", "a private body\n");
        put(MARKUP, "");
        Conf conf = new Conf()
                .tail(home.resolve("app.log"), "c1", "headers.g.h=" + MARKUP)
                .channel("c1", "memory")
                .files(
                        "k1",
                        Output.local(home.resolve("out")),
                        "c1",
                        "hdfs.path=file://" + home.resolve(MARKUP) + "/%{h}")
                .channel("c2", "memory")
                .sink("k2", "http", "c2", "endpoint=http://kim:s3cret@127.0.0.1:" + Scratch.port());
        agent = AgentProcess.start(home, conf, "-Dflume.monitoring.type=http", "-Dflume.monitoring.port=" + port);
        agent.untilPrinted("The monitor is at http://127.0.0.1:" + port);
        agent.untilPrinted("keeps trying");
    }

    @AfterEach
    void kill() {
        agent.close();
    }

    private HttpResponse<String> get(String path) throws Exception {
        return HttpClient.newHttpClient()
                .send(
                        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                                .build(),
                        HttpResponse.BodyHandlers.ofString());
    }

    @Test
    void thePageShowsMarkupAsTextAndNoBodyOrSecret() throws Exception {
        try (Browser browser = new Browser(home.resolve("browser"))) {
            browser.open(port);
            browser.until("#health", "Stuck: k1");
            assertThat(browser.run("document.documentElement.outerHTML"))
                    .contains("<title>Stuck: k1 - a1 - Millrace</title>", "taildir source", "&lt;img src=x onerror")
                    .doesNotContain("<img", "private body", "s3cret");
        }
    }

    @Test
    void healthMetricsTopAndTapFollowAFailureAndItsEnd() throws Exception {
        assertThat(get("/health").statusCode()).isEqualTo(503);
        assertThat(get("/health").body()).startsWith("sink k1: ").contains("a file is where this folder should be");
        assertThat(get("/metrics/prometheus").body())
                .contains(
                        "# TYPE millrace_channel_size gauge\nmillrace_channel_size{agent=\"a1\",name=\"c1\",type=\"memory\"} 1\n",
                        "millrace_sink_stuck{agent=\"a1\",name=\"k1\",type=\"hdfs\"} 1");
        assertThat(succeed("top"))
                .containsPattern("channel +c1 +memory .* 1 of 100 ")
                .contains("STUCK: ");
        assertThat(agent.printed().lines().filter(line -> line.contains("ERROR")))
                .hasSize(1);

        Files.delete(home.resolve(MARKUP));
        agent.until(() -> get("/health").statusCode() == 200);
        assertThat(Data.of(Json.parse(get("/metrics").body())).data("SINK.k1").values())
                .extractingByKeys("Type", "EventDrainSuccessCount", "OpenFileCount")
                .map(Object::toString)
                .containsExactly("SINK", "1", "1");
        try (AgentProcess tap = AgentProcess.millrace(home, "tap", "k1", "-f", "agent.conf")) {
            tap.until(() -> {
                Ordeal.appendingTo(home.resolve("app.log")).feed(List.of("live"));
                return tap.printed().contains("\"body\":\"live\"");
            });
        }
        assertThat(expect(1, "tap k9")).contains("it has r1, c1");
        Path socket =
                ControlSocket.pathIn(LocalFiles.list(home.resolve(".millrace")).get(0));
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(socket)))
                .isEqualTo("rw-------");
    }

    @Test
    void promtoolAcceptsTheMetrics() throws Exception {
        Path metrics = Files.writeString(
                home.resolve("metrics"), get("/metrics/prometheus").body());
        Process promtool = new ProcessBuilder(Installed.require("promtool").toString(), "check", "metrics")
                .redirectInput(metrics.toFile())
                .redirectErrorStream(true)
                .start();
        assertThat(promtool.getInputStream().readAllBytes()).asString(UTF_8).isEmpty();
        assertThat(promtool.waitFor()).isZero();
    }
}
