package dev.millrace.sources.http;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.source.Source;
import dev.millrace.api.source.SourceContext;
import dev.millrace.api.source.SourceReader;
import dev.millrace.sources.net.NetworkReader;
import io.netty.handler.codec.http.HttpServerCodec;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;

/** The settings of an http source. */
public record HttpSource(String host, int port, int maxRequestBytes) implements Source {
    private static final String JSON_HANDLER = "org.apache.flume.source.http.JSONHandler";

    private static final Setting<String> BIND =
            Setting.text("bind", "The address to listen on.").byDefault("0.0.0.0");
    private static final Setting<Integer> PORT =
            Setting.of("port", ValueType.PORT, "The port to listen on.").required();
    private static final Setting<String> HANDLER = Setting.text(
                    "handler", "The format of requests. There is only this one.")
            .byDefault(JSON_HANDLER)
            .with(Setting.Trait.NESTED);
    private static final Setting<Integer> MAX_REQUEST = Setting.of(
                    "maxRequestBytes", ValueType.POSITIVE.named("bytes"), "A larger request gets status 413.")
            .byDefault(32 << 20);

    public static final ComponentType<Source> TYPE = new ComponentType<>(
            Source.class,
            List.of("http", "org.apache.flume.source.http.HTTPSource"),
            "Takes a JSON array of events such as `[{\"headers\": {\"name\": \"value\"}, \"body\": \"text\"}]`, on any path. It answers 200 once all are in the channels. With 400 (bad JSON) or 503 (channel full), none is. It cannot replay.",
            Stream.concat(
                            Stream.<Setting<?>>of(
                                    BIND,
                                    PORT,
                                    HANDLER,
                                    MAX_REQUEST,
                                    Setting.refused("ssl", "This source has no TLS; put a proxy before it")
                                            .formerly("enableSSL")),
                            Setting.ignored(
                                            "The server is not Jetty.",
                                            List.of("QueuedThreadPool", "HttpConfiguration", "ServerConnector"))
                                    .map(setting -> setting.with(Setting.Trait.FAMILY)))
                    .toList(),
            HttpSource::create);

    private static Source create(Settings settings) {
        if (!settings.get(HANDLER).equals(JSON_HANDLER)) {
            throw settings.invalid(HANDLER, "Millrace has only " + JSON_HANDLER);
        }
        return new HttpSource(settings.get(BIND), settings.get(PORT), settings.get(MAX_REQUEST));
    }

    @Override
    public SourceReader open(SourceContext context) throws IOException {
        return NetworkReader.open(
                context,
                reader -> reader.listen(
                        host,
                        port,
                        (channel, inbox) -> channel.pipeline()
                                .addLast(
                                        new HttpServerCodec(),
                                        new HttpConnection(channel, inbox, maxRequestBytes, context.clock()))));
    }
}
