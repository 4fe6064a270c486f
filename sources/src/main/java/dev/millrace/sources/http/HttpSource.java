package dev.millrace.sources.http;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.source.Source;
import dev.millrace.api.source.SourceContext;
import dev.millrace.api.source.SourceReader;
import dev.millrace.sources.net.NetworkReader;
import dev.millrace.wire.tls.Tls;
import io.netty.handler.codec.http.HttpServerCodec;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The settings of an http source. */
public record HttpSource(String host, int port, int maxRequestBytes, Optional<Tls> tls) implements Source {
    private static final String JSON_HANDLER = "org.apache.flume.source.http.JSONHandler";

    private static final Setting<String> HANDLER = Setting.text(
                    "handler", "The format of requests. There is only this one.")
            .byDefault(JSON_HANDLER)
            .with(Setting.Trait.NESTED);

    public static final ComponentType<Source> TYPE = new ComponentType<>(
            Source.class,
            List.of("http", "org.apache.flume.source.http.HTTPSource"),
            "Takes a JSON array of events such as `[{\"headers\": {\"name\": \"value\"}, \"body\": \"text\"}]`, on any path. It answers 200 once all are in the channels. With 400 (bad JSON) or 503 (channel full), none is. It cannot replay.",
            Tls.serverSettings(Stream.concat(
                    Stream.<Setting<?>>of(NetworkReader.BIND, NetworkReader.PORT, HANDLER, NetworkReader.MAX_REQUEST),
                    Setting.ignored(
                                    "The server is not Jetty.",
                                    List.of(
                                            "QueuedThreadPool",
                                            "HttpConfiguration",
                                            "ServerConnector",
                                            "SslContextFactory"))
                            .map(setting -> setting.with(Setting.Trait.FAMILY)))),
            HttpSource::create);

    private static Source create(Settings settings) {
        if (!settings.get(HANDLER).equals(JSON_HANDLER)) {
            throw settings.invalid(HANDLER, "Millrace has only " + JSON_HANDLER);
        }
        return new HttpSource(
                settings.get(NetworkReader.BIND),
                settings.get(NetworkReader.PORT),
                settings.get(NetworkReader.MAX_REQUEST),
                Tls.server(settings));
    }

    @Override
    public SourceReader open(SourceContext context) throws IOException {
        return NetworkReader.open(
                context,
                reader -> reader.listen(
                        host,
                        port,
                        tls,
                        (channel, queue) -> channel.pipeline()
                                .addLast(new HttpServerCodec(), new HttpConnection(channel, queue, maxRequestBytes))));
    }
}
