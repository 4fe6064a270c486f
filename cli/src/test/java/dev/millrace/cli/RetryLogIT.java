package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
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
}
