package dev.millrace.sources.net;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.config.Setting;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.source.Source;
import dev.millrace.api.source.SourceContext;
import dev.millrace.api.source.SourceReader;
import dev.millrace.wire.tls.Tls;
import io.netty.bootstrap.AbstractBootstrap;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.FixedRecvByteBufAllocator;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioDatagramChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.ssl.SslHandler;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;

/** A source that listens on TCP or UDP ports. A protocol supplies only the handlers that decode what arrives. */
public final class NetworkSource implements Source {
    /** Beyond this many connections to one source, new ones are closed at once. */
    public static final int MAX_CONNECTIONS = 4096;

    public static final Setting<String> BIND =
            Setting.text("bind", "The address to listen on.").byDefault("0.0.0.0");
    public static final Setting<Integer> PORT =
            Setting.of("port", ValueType.PORT, "The port to listen on.").required();
    public static final Setting<Integer> MAX_REQUEST = Setting.of(
                    "maxRequestBytes",
                    ValueType.POSITIVE.named("bytes"),
                    "A larger request is refused, and its connection is closed.")
            .byDefault(32 << 20);

    private static final int MAX_DATAGRAM = 64 << 10;
    private static final int DATAGRAMS_PER_READ = 256;
    private static final int UDP_BUFFER = 8 << 20;

    /** Adds a protocol's handlers to the pipeline of a new connection. The last of them is a {@link Connection}. */
    public interface Protocol {
        void install(SocketChannel channel, RequestQueue queue);
    }

    private final String host;
    private final Set<Integer> ports;
    private final BiFunction<Integer, RequestQueue, AbstractBootstrap<?, ?>> bootstraps;

    private NetworkSource(
            String host, Set<Integer> ports, BiFunction<Integer, RequestQueue, AbstractBootstrap<?, ?>> bootstraps) {
        this.host = host;
        this.ports = ports;
        this.bootstraps = bootstraps;
    }

    public static Source tcp(String host, Optional<Tls> tls, Map<Integer, Protocol> byPort) {
        return new NetworkSource(
                host, byPort.keySet(), (port, queue) -> server(tls, requireNonNull(byPort.get(port)), queue));
    }

    public static Source udp(String host, int port, Datagrams.Decoder decoder) {
        return new NetworkSource(host, Set.of(port), (any, queue) -> datagramSocket(decoder, queue));
    }

    @Override
    public SourceReader open(SourceContext context) throws IOException {
        RequestQueue queue = new RequestQueue(context);
        NetworkReader reader = new NetworkReader(context, queue);
        try {
            for (int port : ports) {
                reader.bind(bootstraps.apply(port, queue), host, port);
            }
            return reader;
        } catch (IOException | RuntimeException e) {
            reader.close();
            throw e;
        }
    }

    private static ServerBootstrap server(Optional<Tls> tls, Protocol protocol, RequestQueue queue) {

        return new ServerBootstrap()
                .channel(NioServerSocketChannel.class)
                .childOption(ChannelOption.ALLOW_HALF_CLOSURE, true)
                // A reply that cannot be sent must not cost the lines that are still to be read.
                .childOption(ChannelOption.AUTO_CLOSE, false)
                .childOption(ChannelOption.SO_KEEPALIVE, true)
                .childHandler(new ChannelInitializer<SocketChannel>() {
                    @Override
                    protected void initChannel(SocketChannel channel) {
                        if (!queue.limits().admit(channel)) {
                            var unused = channel.close();
                        } else {
                            tls.ifPresent(keys -> channel.pipeline().addLast(new SslHandler(keys.serverEngine())));
                            protocol.install(channel, queue);
                            queue.updateAutoRead(channel);
                        }
                    }
                });
    }

    private static Bootstrap datagramSocket(Datagrams.Decoder decoder, RequestQueue queue) {
        var buffers = new FixedRecvByteBufAllocator(MAX_DATAGRAM).maxMessagesPerRead(DATAGRAMS_PER_READ);
        return new Bootstrap()
                .channel(NioDatagramChannel.class)
                .option(ChannelOption.SO_RCVBUF, UDP_BUFFER)
                .option(ChannelOption.RECVBUF_ALLOCATOR, buffers)
                .handler(new Datagrams(queue, decoder));
    }
}
