package dev.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.millrace.api.load.Data;
import dev.millrace.records.json.Json;
import dev.millrace.testkit.Scratch;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RetryLogIT {
    @Test
    void aRetryThatGetsAFewEventsThroughIsNotLoggedAsARecovery(@TempDir Path home) throws Exception {
        AtomicInteger requests = new AtomicInteger();
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", request -> {
            try (request) {
                request.sendResponseHeaders(requests.incrementAndGet() % 3 == 0 ? 503 : 200, -1);
            }
        });
        server.start();
        Conf conf = new Conf()
                .source("r1", "seq", "c1", "totalEvents=10")
                .channel("c1", "memory")
                .sink(
                        "k1",
                        "http",
                        "c1",
                        "endpoint=http://127.0.0.1:" + server.getAddress().getPort());
        try (AgentProcess agent = AgentProcess.start(home, conf)) {
            agent.untilPrinted("works again");
            assertThat(agent.printed())
                    .containsOnlyOnce("keeps trying")
                    .containsOnlyOnce("Sink k1 works again, after 4 failures");
        } finally {
            server.stop(0);
        }
    }

    @Test
    void sourcesThatRetryDoNotAnnounceThemselvesAgain(@TempDir Path home) throws Exception {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Conf conf = new Conf()
                    .source(
                            "r1",
                            "multiport_syslogtcp",
                            "c1",
                            "host=127.0.0.1",
                            "ports=" + Scratch.port() + " " + taken.getLocalPort())
                    .channel("c1", "memory")
                    .sink("k1", "null", "c1");
            String port = String.valueOf(Scratch.port());
            try (AgentProcess agent = AgentProcess.start(home, conf, "--monitor", port)) {
                agent.untilPrinted("The monitor is at");
                agent.until(() -> readFailures(port) >= 3);
                assertThat(agent.printed()).containsOnlyOnce("keeps trying").containsOnlyOnce("listens on");
            }
        }
    }

    private static long readFailures(String port) throws IOException {
        try (InputStream metrics =
                URI.create("http://127.0.0.1:" + port + "/metrics").toURL().openStream()) {
            Object count = Data.of(Json.parse(new String(metrics.readAllBytes(), UTF_8)))
                    .data("SOURCE.r1")
                    .values()
                    .get("EventReadFail");
            return Long.parseLong(String.valueOf(count));
        }
    }
}
