package dev.millrace.agent.monitor;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.millrace.agent.Agent;
import dev.millrace.api.Threads;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves the metrics, the health and the live page. It changes nothing. */
public final class HttpMonitor implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(HttpMonitor.class);
    private static final int THREADS = 4;
    private static final Pattern LOOPBACK_HOST = Pattern.compile("(?i)(localhost|127[\\d.]+|\\[::1])(:\\d+)?");

    private record Reply(int status, String type, String body) {}

    private final HttpServer server;
    private final RateHistory history = new RateHistory();
    private final ScheduledExecutorService threads =
            Executors.newScheduledThreadPool(THREADS, work -> Threads.daemon("monitor", work));

    /** Binds the port. Requests wait until {@link #start}. */
    public HttpMonitor(InetSocketAddress address) throws IOException {
        // Without these limits, a client that sends half a request keeps a thread for ever.
        System.setProperty("sun.net.httpserver.maxReqTime", "5");
        System.setProperty("sun.net.httpserver.maxRspTime", "10");
        try {
            server = HttpServer.create(address, 0);
        } catch (IOException e) {
            throw new IOException(
                    "the monitor cannot listen on " + address.getHostString() + ":" + address.getPort(), e);
        }
    }

    public void start(Agent agent) {
        server.createContext("/", exchange -> handle(exchange, agent));
        server.setExecutor(threads);
        server.start();
        var unused = threads.scheduleAtFixedRate(
                () -> history.record(Status.of(agent)), 0, RateHistory.STEP.toMillis(), TimeUnit.MILLISECONDS);
        // The first count reads all dead letters, which should not delay the first scrape.
        threads.execute(agent.waitingLetters()::byComponent);
        InetSocketAddress bound = server.getAddress();
        LOG.info("The monitor is at http://{}:{}/", bound.getHostString(), bound.getPort());
    }

    private void handle(HttpExchange exchange, Agent agent) throws IOException {
        try (exchange) {
            Reply reply = reply(exchange, agent);
            byte[] body = reply.body().getBytes(UTF_8);
            boolean head = exchange.getRequestMethod().equals("HEAD");
            Headers headers = exchange.getResponseHeaders();
            headers.set("Content-Type", reply.type() + "; charset=utf-8");
            headers.set("Content-Security-Policy", "default-src 'self'; img-src data:");
            headers.set("X-Content-Type-Options", "nosniff");
            headers.set("Cache-Control", "no-store");
            exchange.sendResponseHeaders(reply.status(), head ? -1 : body.length);
            exchange.getResponseBody().write(body, 0, head ? 0 : body.length);
        }
    }

    private Reply reply(HttpExchange request, Agent agent) throws IOException {
        String host = Objects.requireNonNullElse(request.getRequestHeaders().getFirst("Host"), "localhost");
        // This check stops DNS rebinding, by which another site's page could reach a loopback port.
        if (server.getAddress().getAddress().isLoopbackAddress()
                && !LOOPBACK_HOST.matcher(host).matches()
                && !host.startsWith(server.getAddress().getHostString() + ":")) {
            return new Reply(403, "text/plain", "ask for localhost\n");
        }
        if (!request.getRequestMethod().matches("GET|HEAD")) {
            return new Reply(405, "text/plain", "the monitor is read-only\n");
        }
        String path = request.getRequestURI().getPath();
        return switch (path) {
            case "/" -> resource("page.html", "text/html");
            case "/page.css" -> resource("page.css", "text/css");
            case "/page.js", "/card.js", "/dom.js", "/flows.js", "/format.js" ->
                resource(path.substring(1), "text/javascript");
            case "/status" -> new Reply(200, "application/json", StatusReport.of(agent, history::of));
            case "/metrics" -> new Reply(200, "application/json", FlumeReport.of(Status.of(agent)));
            case "/metrics/prometheus" -> new Reply(200, "text/plain; version=0.0.4", PrometheusReport.of(agent));
            case "/health" -> health(Status.of(agent).troubles());
            default -> new Reply(404, "text/plain", "try /, /health, /metrics or /metrics/prometheus\n");
        };
    }

    private static Reply health(List<String> troubles) {
        return troubles.isEmpty()
                ? new Reply(200, "text/plain", "ok\n")
                : new Reply(503, "text/plain", String.join("\n", troubles) + "\n");
    }

    private static Reply resource(String name, String type) throws IOException {
        try (InputStream in = requireNonNull(HttpMonitor.class.getResourceAsStream(name))) {
            return new Reply(200, type, new String(in.readAllBytes(), UTF_8));
        }
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
