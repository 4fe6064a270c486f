package dev.millrace.sources.net;

import dev.millrace.api.Batch;
import dev.millrace.api.Counter;
import dev.millrace.api.Deadline;
import dev.millrace.api.Metric;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.source.SourceContext;
import dev.millrace.api.source.SourceReader;
import dev.millrace.wire.tls.Tls;
import io.netty.bootstrap.AbstractBootstrap;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.FixedRecvByteBufAllocator;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioDatagramChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A source that listens on ports. One network thread decodes requests into an {@link RequestQueue}; the source's thread puts
 * all that are waiting, syncs once, and only then lets them be answered.
 */
public final class NetworkReader implements SourceReader {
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
    private static final Logger LOG = LoggerFactory.getLogger(NetworkReader.class);
    private static final Duration WAIT = Duration.ofMillis(100);
    private static final Duration LAST_REQUESTS = Duration.ofSeconds(2);

    /** Binds the ports of a source. */
    public interface Ports {
        void bind(NetworkReader reader) throws IOException;
    }

    private record Outcome(RequestQueue.Entry entry, boolean accepted) {}

    private final SourceContext context;
    private final RequestQueue queue;
    private final EventLoopGroup network;
    private final List<Channel> listeners = new ArrayList<>();
    private final Deque<RequestQueue.Entry> arrived = new ArrayDeque<>();
    private final List<Outcome> unanswered = new ArrayList<>();

    private NetworkReader(SourceContext context) {
        this.context = context;
        network = new MultiThreadIoEventLoopGroup(
                1, new DefaultThreadFactory("network " + context.name(), true), NioIoHandler.newFactory());
        queue = new RequestQueue(context);
        var unused = network.scheduleWithFixedDelay(queue::closeStalled, 1, 1, TimeUnit.SECONDS);
    }

    public static SourceReader open(SourceContext context, Ports ports) throws IOException {
        NetworkReader reader = new NetworkReader(context);
        try {
            ports.bind(reader);
            return reader;
        } catch (IOException | RuntimeException e) {
            reader.close();
            throw e;
        }
    }

    /** Listens for TCP, and has each new connection's handlers added. */
    public void listen(String host, int port, Optional<Tls> tls, BiConsumer<SocketChannel, RequestQueue> handlers)
            throws IOException {
        Counter connections = context.counter(Metric.OPEN_CONNECTIONS);
        ServerBootstrap server = new ServerBootstrap()
                .group(network)
                .channel(NioServerSocketChannel.class)
                .childOption(ChannelOption.ALLOW_HALF_CLOSURE, true)
                // A reply that cannot be sent must not cost the lines that are still to be read.
                .childOption(ChannelOption.AUTO_CLOSE, false)
                .childOption(ChannelOption.SO_KEEPALIVE, true)
                .childHandler(new ChannelInitializer<SocketChannel>() {
                    @Override
                    protected void initChannel(SocketChannel channel) {
                        connections.inc();
                        channel.closeFuture().addListener(closed -> connections.inc(-1));
                        if (connections.getCount() > MAX_CONNECTIONS) {
                            var unused = channel.close();
                        } else {
                            tls.ifPresent(keys -> channel.pipeline().addLast(new SslHandler(keys.serverEngine())));
                            handlers.accept(channel, queue);
                            queue.updateAutoRead(channel);
                        }
                    }
                });
        bind(server, host, port);
    }

    /** Listens for UDP. */
    public void receive(String host, int port, Datagrams.Decoder decoder) throws IOException {
        Bootstrap socket = new Bootstrap()
                .group(network)
                .channel(NioDatagramChannel.class)
                .option(ChannelOption.SO_RCVBUF, UDP_BUFFER)
                .option(
                        ChannelOption.RECVBUF_ALLOCATOR,
                        new FixedRecvByteBufAllocator(MAX_DATAGRAM).maxMessagesPerRead(DATAGRAMS_PER_READ))
                .handler(new Datagrams(queue, decoder, context.clock()));
        bind(socket, host, port);
    }

    private void bind(AbstractBootstrap<?, ?> bootstrap, String host, int port) throws IOException {
        ChannelFuture bound = bootstrap.bind(InetAddress.getByName(host), port).awaitUninterruptibly();
        if (!bound.isSuccess()) {
            throw new IOException("cannot listen on " + host + ":" + port, bound.cause());
        }
        listeners.add(bound.channel());
        LOG.info(
                "Source {} listens on {}:{}",
                context.name(),
                host,
                ((InetSocketAddress) bound.channel().localAddress()).getPort());
    }

    @Override
    public boolean poll() throws IOException, InterruptedException {
        arrived.addAll(queue.poll(arrived.isEmpty() && unanswered.isEmpty() ? WAIT : Duration.ZERO));
        Deadline turn = Deadline.in(WAIT);
        while (!arrived.isEmpty() && !turn.hasPassed()) {
            RequestQueue.Entry entry = arrived.removeFirst();
            unanswered.add(new Outcome(entry, handle(entry)));
        }
        hold();
        return true;
    }

    private boolean handle(RequestQueue.Entry entry) throws IOException, InterruptedException {
        Request request = entry.request();
        if (request.handling() == Request.Handling.ALL_OR_NOTHING) {
            return context.offer(request.events(), Duration.ofNanos(System.nanoTime() - entry.arrivedNanos()));
        }
        for (Batch batch : request.events()) {
            if (request.handling() == Request.Handling.WAIT) {
                context.put(batch);
            } else {
                context.deadLetter(
                        batch, "part of a message that is longer than the source allows, or was never finished");
            }
        }
        return request.handling() == Request.Handling.WAIT;
    }

    /** Sends the replies that are due. */
    @Override
    public void hold() throws IOException, InterruptedException {
        answerWithin(WAIT);
    }

    private void answerWithin(Duration wait) throws IOException, InterruptedException {
        boolean promises = unanswered.stream()
                .anyMatch(outcome -> outcome.accepted()
                        && !outcome.entry().request().events().isEmpty());
        if (!unanswered.isEmpty() && (!promises || context.flush(wait))) {
            List<Outcome> outcomes = List.copyOf(unanswered);
            unanswered.clear();
            network.execute(() -> outcomes.forEach(outcome -> queue.answer(outcome.entry(), outcome.accepted())));
        }
    }

    /** Refuses new connections, and serves the open ones until they fall quiet: some senders get no replies to go by. */
    @Override
    public void stop() throws IOException, InterruptedException {
        listeners.stream()
                .filter(NioServerSocketChannel.class::isInstance)
                .forEach(listener -> listener.close().awaitUninterruptibly());
        Deadline deadline = Deadline.in(LAST_REQUESTS);
        do {
            while (!arrived.isEmpty()) {
                RequestQueue.Entry entry = arrived.removeFirst();
                unanswered.add(new Outcome(entry, handle(entry)));
            }
            answerWithin(LAST_REQUESTS);
        } while (!deadline.hasPassed() && arrived.addAll(queue.poll(WAIT)));
        close();
        // Lines that were read meanwhile are kept. A request is not: its sender gets no reply, and will try again.
        unanswered.clear();
        for (RequestQueue.Entry entry : queue.poll(Duration.ZERO)) {
            if (entry.request().handling() != Request.Handling.ALL_OR_NOTHING) {
                handle(entry);
            }
        }
    }

    @Override
    public void close() {
        network.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly();
        context.memory().holds(0);
    }
}
