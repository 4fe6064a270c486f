package dev.millrace.sources.http;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.source.Source;
import dev.millrace.sources.net.NetworkSource;
import dev.millrace.wire.tls.Tls;
import io.netty.handler.codec.http.HttpServerCodec;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The settings of an http source. */
public final class HttpSource {
    private static final String JSON_HANDLER = "org.apache.flume.source.http.JSONHandler";

    private static final List<String> JETTY_KEYS =
            List.of("QueuedThreadPool", "HttpConfiguration", "ServerConnector", "SslContextFactory");
    private static final Setting<String> HANDLER = Setting.text(
                    "handler", "The format of requests. There is only this one.")
            .byDefault(JSON_HANDLER)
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
        if (!settings.get(HANDLER).equals(JSON_HANDLER)) {
            throw settings.invalid(HANDLER, "Millrace has only " + JSON_HANDLER);
        }
        int maxBytes = settings.get(NetworkSource.MAX_REQUEST);
        NetworkSource.Protocol http = (channel, queue) ->
                channel.pipeline().addLast(new HttpServerCodec(), new HttpConnection(channel, queue, maxBytes));
        return NetworkSource.tcp(
                settings.get(NetworkSource.BIND), Tls.server(settings), Map.of(settings.get(NetworkSource.PORT), http));
    }
}
