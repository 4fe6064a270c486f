package dev.millrace.sources.avro;

import dev.millrace.api.Context;
import dev.millrace.api.Metric;
import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.source.Source;
import dev.millrace.api.source.SourceContext;
import dev.millrace.api.source.SourceReader;
import dev.millrace.sources.net.NetworkReader;
import dev.millrace.sources.net.RequestQueue;
import dev.millrace.wire.avro.AvroRpc;
import dev.millrace.wire.tls.Tls;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.compression.JdkZlibDecoder;
import io.netty.handler.codec.compression.JdkZlibEncoder;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The settings of an avro source. */
public final class AvroSource implements Source {
    private static final Metric CONNECTIONS_DENIED = Metric.counter("ConnectionDeniedCount");
    private static final Setting<String> BIND =
            Setting.text("bind", "The address to listen on.").required();
    private static final Setting<Boolean> FILTER = Setting.flag("ipFilter", false, "Whether `ipFilterRules` apply.");
    private static final Setting<IpRules> RULES = Setting.of(
            "ipFilterRules",
            IpRules.TYPE,
            "Rules such as `allow:ip:10.0.*,deny:name:*`. The first that matches decides; with none, the sender is let in.");

    public static final ComponentType<Source> TYPE = new ComponentType<>(
            Source.class,
            List.of("avro", "org.apache.flume.source.AvroSource"),
            "Takes events from an avro sink or from Flume's RPC client. It answers OK once all of a call are in the channels. It cannot replay.",
            Tls.serverSettings(Stream.of(
                    BIND,
                    NetworkReader.PORT,
                    AvroRpc.COMPRESSION,
                    FILTER,
                    RULES,
                    NetworkReader.MAX_REQUEST,
                    Setting.ignored("threads", "A source has one network thread."))),
            AvroSource::new);

    private final String host;
    private final int port;
    private final boolean deflate;
    private final IpRules rules;
    private final int maxBytes;
    private final Optional<Tls> tls;

    private AvroSource(Settings settings) {
        host = settings.get(BIND);
        port = settings.get(NetworkReader.PORT);
        deflate = settings.get(AvroRpc.COMPRESSION) == AvroRpc.Compression.DEFLATE;
        rules = settings.get(FILTER) ? settings.get(RULES) : IpRules.NONE;
        maxBytes = settings.get(NetworkReader.MAX_REQUEST);
        tls = Tls.server(settings);
    }

    @Override
    public SourceReader open(SourceContext context) throws IOException {
        return NetworkReader.open(
                context, reader -> reader.listen(host, port, tls, (channel, queue) -> accept(channel, queue, context)));
    }

    private void accept(SocketChannel channel, RequestQueue queue, Context context) {
        if (!rules.allows(channel.remoteAddress().getAddress())) {
            context.counter(CONNECTIONS_DENIED).inc();
            var unused = channel.close();
            return;
        }
        if (deflate) {
            channel.pipeline().addLast(new JdkZlibEncoder(), new JdkZlibDecoder(maxBytes));
        }
        channel.pipeline().addLast(new AvroConnection(channel, queue, maxBytes));
    }
}
