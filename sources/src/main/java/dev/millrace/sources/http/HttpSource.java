package dev.millrace.sources.http;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.source.HttpHandler;
import dev.millrace.api.source.Source;
import dev.millrace.sources.net.NetworkSource;
import dev.millrace.wire.tls.Tls;
import io.netty.handler.codec.http.HttpServerCodec;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The settings of an http source. */
public final class HttpSource {
    private static final List<String> JETTY_KEYS =
            List.of("QueuedThreadPool", "HttpConfiguration", "ServerConnector", "SslContextFactory");
    private static final Setting<String> HANDLER = Setting.text(
                    "handler", "The [format of requests](../configuration.md#http-handlers), or a plugin's class.")
            .byDefault(HttpHandlers.JSON_NAME)
            .with(Setting.Trait.NESTED);

    public static final ComponentType<Source> TYPE = new ComponentType<>(
            Source.class,
            List.of("http", "org.apache.flume.source.http.HTTPSource"),
            "Takes a JSON array of events such as `[{\"headers\": {\"name\": \"value\"}, \"body\": \"text\"}]`, on any path. It answers 200 once all are in the channels. With 400 (bad JSON) or 503 (channel full), none is. It cannot replay.",
            Tls.serverSettings(Stream.concat(
                    Stream.<Setting<?>>of(NetworkSource.BIND, NetworkSource.PORT, HANDLER, NetworkSource.MAX_REQUEST),
                    Setting.ignored("The server is not Jetty.", JETTY_KEYS)
                            .map(setting -> setting.with(Setting.Trait.FAMILY)))),
            HttpSource::create);

    private HttpSource() {}

    private static Source create(Settings settings) {
        HttpHandler handler = settings.nested(HttpHandler.class, HANDLER);
        int maxRequest = settings.get(NetworkSource.MAX_REQUEST);
        int maxBody = handler.maxBodyBytes().orElse(maxRequest);
        int maxBytes = settings.isSet(NetworkSource.MAX_REQUEST) ? Math.min(maxRequest, maxBody) : maxBody;

        NetworkSource.Protocol http = (channel, queue) -> {
            // A large body and its event are in memory together.
            long fits = Math.max(maxRequest, queue.context().memory().limit() / 2);
            channel.pipeline()
                    .addLast(
                            new HttpServerCodec(),
                            new HttpConnection(channel, queue, handler, Math.min(maxBytes, fits)));
        };
        return NetworkSource.tcp(
                settings.get(NetworkSource.BIND), Tls.server(settings), Map.of(settings.get(NetworkSource.PORT), http));
    }
}
