package dev.millrace.sinks.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.millrace.api.sink.Sink;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.Events;
import dev.millrace.testkit.SinkHarness;
import dev.millrace.testkit.TestContext;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class HttpSinkTest {
    private final SinkHarness harness = new SinkHarness();
    private final List<String> received = new CopyOnWriteArrayList<>();
    private HttpServer server;

    /** It answers with the status that the body names. */
    @BeforeEach
    void serve() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
            received.add(body);
            exchange.sendResponseHeaders(Integer.parseInt(body), -1);
            exchange.close();
        });
        server.start();
    }

    @AfterEach
    void stop() {
        server.stop(0);
    }

    private Sink sink(String... settings) {
        return Components.create(
                Sink.class,
                "http",
                Components.with(
                        List.of("endpoint=http://127.0.0.1:"
                                + server.getAddress().getPort() + "/in?token=s3cret"),
                        settings));
    }

    @Test
    void anAcceptedEventIsSentOnceAndOneThatIsRefusedForItselfIsSetAside() throws Exception {
        harness.deliver(sink("rollback.404=false"), Events.of("200", "400", "404", "204"));
        assertThat(received).containsExactly("200", "400", "404", "204");
        assertThat(harness.deadLetters()).map(TestContext.DeadLetter::body).containsExactly("400", "404");
    }

    @Test
    void aFailingServerFailsTheWriteWithoutShowingTheUrl() {
        assertThatThrownBy(() -> harness.deliver(sink(), Events.of("503")))
                .hasMessage("127.0.0.1 answered with status 503");
        assertThat(harness.deadLetters()).isEmpty();
    }
}
