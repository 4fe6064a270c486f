package dev.millrace.sources.avro;

import dev.millrace.api.Metric;
import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.source.Source;
import dev.millrace.sources.net.NetworkSource;
import dev.millrace.wire.avro.AvroRpc;
import dev.millrace.wire.tls.Tls;
import io.netty.handler.codec.compression.JdkZlibDecoder;
import io.netty.handler.codec.compression.JdkZlibEncoder;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The settings of an avro source. */
public final class AvroSource {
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
                    NetworkSource.PORT,
                    AvroRpc.COMPRESSION,
                    FILTER,
                    RULES,
                    NetworkSource.MAX_REQUEST,
                    Setting.ignored("threads", "A source has one network thread."))),
            AvroSource::create);

    private AvroSource() {}

    private static Source create(Settings settings) {
        boolean deflate = settings.get(AvroRpc.COMPRESSION) == AvroRpc.Compression.DEFLATE;
        IpRules rules = settings.get(FILTER) ? settings.get(RULES) : IpRules.NONE;
        int maxBytes = settings.get(NetworkSource.MAX_REQUEST);
        NetworkSource.Protocol avro = (channel, queue) -> {
            if (!rules.allows(channel.remoteAddress().getAddress())) {
                queue.context().counter(CONNECTIONS_DENIED).inc();
                var unused = channel.close();
                return;
            }
            if (deflate) {
                channel.pipeline().addLast(new JdkZlibEncoder(), new JdkZlibDecoder(maxBytes));
            }
            channel.pipeline().addLast(new AvroConnection(channel, queue, maxBytes));
        };
        return NetworkSource.tcp(
                settings.get(BIND), Tls.server(settings), Map.of(settings.get(NetworkSource.PORT), avro));
    }
}
