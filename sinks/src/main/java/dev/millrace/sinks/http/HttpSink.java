package dev.millrace.sinks.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.Batch;
import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.sink.Sink;
import dev.millrace.api.sink.SinkContext;
import dev.millrace.api.sink.SinkWriter;
import dev.millrace.wire.tls.Tls;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.ProxySelector;
import java.net.Socket;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/** Posts each body to an endpoint. The endpoint may hold a secret, so only its host is ever named. */
public final class HttpSink implements Sink {
    private static final ValueType<URI> URL = new ValueType<>("URL", HttpSink::parseUrl);
    private static final ValueType<String> HEADER_VALUE = ValueType.TEXT.map(text -> {
        if (!text.matches("[ -~]*")) {
            throw new IllegalArgumentException("write plain ASCII on one line");
        }
        return text;
    });

    private static final Setting<URI> ENDPOINT =
            Setting.of("endpoint", URL, "Where to post.").required().with(Setting.Trait.SECRET);
    private static final Setting<Integer> CONNECT_TIMEOUT = Setting.of(
                    "connectTimeout", ValueType.POSITIVE.named("milliseconds"), "The time allowed for connecting.")
            .byDefault(5000);
    private static final Setting<Integer> REQUEST_TIMEOUT = Setting.of(
                    "requestTimeout", ValueType.POSITIVE.named("milliseconds"), "The time allowed for a request.")
            .byDefault(5000);
    private static final Setting<String> CONTENT_TYPE =
            Setting.of("contentTypeHeader", HEADER_VALUE, "The Content-Type.").byDefault("text/plain");
    private static final Setting<String> ACCEPT =
            Setting.of("acceptHeader", HEADER_VALUE, "The Accept header.").byDefault("text/plain");
    private static final Setting<Boolean> DEFAULT_ROLLBACK = Setting.of(
            "defaultRollback",
            ValueType.BOOLEAN,
            "Whether an event that gets another status than 2XX is sent again, or is a dead letter. By default 400, 413 and 422 make a dead letter.");
    private static final Setting<Boolean> ROLLBACK = Setting.of(
                    "rollback",
                    ValueType.BOOLEAN,
                    "The same for one status or class, as in `rollback.404` or `rollback.4XX`.")
            .with(Setting.Trait.FAMILY);
    private static final String WHY_IGNORED = "Every retry backs off, and every event is counted.";

    /** The statuses that blame the event itself, so that sending it again would not help. */
    private static final Set<Integer> PERMANENT_STATUSES = Set.of(400, 413, 422);

    public static final ComponentType<Sink> TYPE = new ComponentType<>(
            Sink.class,
            List.of("http", "org.apache.flume.sink.http.HttpSink"),
            "Posts each body, at least once. An `https` endpoint turns TLS on.",
            Tls.clientSettings(Stream.of(
                    ENDPOINT,
                    CONNECT_TIMEOUT,
                    REQUEST_TIMEOUT,
                    CONTENT_TYPE,
                    ACCEPT,
                    DEFAULT_ROLLBACK,
                    ROLLBACK,
                    Setting.ignored("defaultBackoff", WHY_IGNORED),
                    Setting.ignored("defaultIncrementMetrics", WHY_IGNORED),
                    Setting.ignored("backoff", WHY_IGNORED).with(Setting.Trait.FAMILY),
                    Setting.ignored("incrementMetrics", WHY_IGNORED).with(Setting.Trait.FAMILY))),
            HttpSink::new);

    private final HttpClient.Builder client;
    private final HttpRequest.Builder request;
    private final String host;
    private final int timeoutMillis;
    private final Optional<Boolean> defaultRollback;
    private final Map<String, Boolean> rollback = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    private HttpSink(Settings settings) {
        URI endpoint = settings.get(ENDPOINT);
        boolean https = endpoint.getScheme().equalsIgnoreCase("https");
        host = endpoint.getHost();
        timeoutMillis =
                (int) Math.min(Integer.MAX_VALUE, (long) settings.get(CONNECT_TIMEOUT) + settings.get(REQUEST_TIMEOUT));
        defaultRollback = settings.find(DEFAULT_ROLLBACK);
        rollback.putAll(settings.family(ROLLBACK));
        client = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .proxy(ProxySelector.getDefault())
                .connectTimeout(Duration.ofMillis(settings.get(CONNECT_TIMEOUT)));
        Tls.client(settings, https).ifPresent(tls -> {
            if (!https) {
                throw settings.invalid(ENDPOINT, "write an https URL, since ssl is on");
            }
            client.sslContext(tls.context()).sslParameters(tls.parameters());
        });
        request = HttpRequest.newBuilder(endpoint)
                .header("Content-Type", settings.get(CONTENT_TYPE))
                .header("Accept", settings.get(ACCEPT));
        if (endpoint.getUserInfo() != null) {
            byte[] credentials = endpoint.getUserInfo().getBytes(UTF_8);
            request.header("Authorization", "Basic " + Base64.getEncoder().encodeToString(credentials));
        }
    }

    private static URI parseUrl(String text) {
        try {
            return HttpRequest.newBuilder(new URI(text)).build().uri();
        } catch (URISyntaxException | IllegalArgumentException e) {
            throw new IllegalArgumentException("write an http or https URL, with no underscore in its host's name");
        }
    }

    @Override
    public SinkWriter open(SinkContext context) {
        HttpClient http = client.build();
        return batch -> {
            for (int i = 0; i < batch.size(); i++) {
                try {
                    deliver(http, batch, i, context);
                } catch (IOException e) {
                    throw new SinkWriter.PartlyWritten(i, e);
                }
            }
        };
    }

    private void deliver(HttpClient http, Batch batch, int event, SinkContext context)
            throws IOException, InterruptedException {
        int status = post(http, batch, event);
        if (status / 100 == 2) {
            return;
        }
        if (isRetried(status)) {
            throw new IOException(host + " answered with status " + status);
        }
        context.deadLetter(batch.slice(event, event + 1), host + " answered with status " + status);
    }

    @Override
    public Optional<String> probe() throws IOException {
        URI endpoint = request.build().uri();
        int port =
                endpoint.getPort() >= 0 ? endpoint.getPort() : endpoint.toURL().getDefaultPort();
        try (Socket socket = new Socket()) {
            socket.connect(new InetSocketAddress(host, port), timeoutMillis);
        } catch (IOException e) {
            throw new IOException("cannot connect to " + host, e);
        }
        return Optional.of(host + " takes connections");
    }

    private int post(HttpClient http, Batch batch, int event) throws IOException, InterruptedException {
        var body = HttpRequest.BodyPublishers.ofByteArray(batch.data(), batch.start(event), batch.length(event));
        var response = http.sendAsync(request.copy().POST(body).build(), HttpResponse.BodyHandlers.discarding());
        try {
            // The client's own timeout would end with the reply's headers.
            return response.get(timeoutMillis, TimeUnit.MILLISECONDS).statusCode();
        } catch (ExecutionException e) {
            // The client gives no words for a refused connection.
            throw e.getCause() instanceof ConnectException
                    ? new IOException("cannot connect to " + host, new ConnectException("cannot connect"))
                    : new IOException("cannot post to " + host, e.getCause());
        } catch (TimeoutException e) {
            response.cancel(true);
            throw new IOException(host + " did not answer within " + timeoutMillis + " ms");
        }
    }

    private boolean isRetried(int status) {
        return rollback.getOrDefault(
                Integer.toString(status),
                rollback.getOrDefault(
                        status / 100 + "XX", defaultRollback.orElse(!PERMANENT_STATUSES.contains(status))));
    }
}
