package dev.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.agent.Agent;
import dev.millrace.agent.config.ConfigLoader;
import dev.millrace.agent.config.Topology;
import dev.millrace.agent.monitor.HttpMonitor;
import dev.millrace.api.config.Problems;
import dev.millrace.api.config.Registry;
import dev.millrace.api.sink.Sink;
import dev.millrace.api.sink.SinkContext;
import dev.millrace.testkit.Scratch;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class DegradedSinkTest extends InProcessAgents {
    private static final String GAUGE = "millrace_sink_degraded{agent=\"a1\",name=\"k1\",type=\"mine\"} ";

    private final int port = Scratch.port();

    private String get(String path) throws IOException {
        try (InputStream body =
                URI.create("http://127.0.0.1:" + port + path).toURL().openStream()) {
            return new String(body.readAllBytes(), UTF_8);
        }
    }

    @Test
    void theMonitorsShowTheReasonWithoutSecretsAndHealthHolds() throws Exception {
        CompletableFuture<SinkContext> opened = new CompletableFuture<>();
        Sink sink = context -> {
            context.degraded("refused with password=s3cret");
            opened.complete(context);
            return batch -> {};
        };
        Path conf = new Conf().channel("c1", "memory").sink("k1", "null", "c1").writeIn(folder);
        Topology plain = ConfigLoader.load(List.of(conf), "a1", Registry.load(), new Problems())
                .orElseThrow();
        Topology topology = new Topology(
                "a1", List.of(), plain.channels(), List.of(new Topology.SinkNode("k1", "mine", "", sink, "c1")));

        try (Agent agent = Agent.start(topology, Registry.load(), folder.resolve("state"));
                HttpMonitor monitor = new HttpMonitor(new InetSocketAddress(InetAddress.getLoopbackAddress(), port))) {
            monitor.start(agent);
            SinkContext context = opened.get(60, TimeUnit.SECONDS);
            assertThat(get("/status")).contains("\"degraded\":\"refused with password=***\"");
            assertThat(get("/metrics/prometheus")).contains(GAUGE + 1, "millrace_sink_event_skip_total");
            assertThat(get("/health")).doesNotContain("k1");

            context.degraded("");
            assertThat(get("/status")).doesNotContain("refused");
            assertThat(get("/metrics/prometheus")).contains(GAUGE + 0);
        }
    }
}
