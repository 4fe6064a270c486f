package dev.millrace.sources.net;

import dev.millrace.api.Batch;
import dev.millrace.api.Deadline;
import dev.millrace.api.source.SourceContext;
import dev.millrace.api.source.SourceReader;
import io.netty.bootstrap.AbstractBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * The running half of a {@link NetworkSource}. It puts all waiting requests, syncs once, and only then has them
 * answered.
 */
final class NetworkReader implements SourceReader {

    private static final Duration WAIT = Duration.ofMillis(100);
    private static final Duration LAST_REQUESTS = Duration.ofSeconds(2);

    private record Outcome(RequestQueue.Entry entry, boolean accepted) {}

    private final SourceContext context;
    private final RequestQueue queue;
    private final EventLoopGroup network;
    private final List<Channel> listeners = new ArrayList<>();
    private final Deque<RequestQueue.Entry> arrived = new ArrayDeque<>();
    private final List<Outcome> unanswered = new ArrayList<>();

    NetworkReader(SourceContext context, RequestQueue queue) {
        this.context = context;
        network = new MultiThreadIoEventLoopGroup(
                1, new DefaultThreadFactory("network " + context.name(), true), NioIoHandler.newFactory());
        this.queue = queue;
        var unused = network.scheduleWithFixedDelay(
                () -> {
                    queue.closeStalled();
                    queue.limits().review();
                },
                1,
                1,
                TimeUnit.SECONDS);
    }

    void bind(AbstractBootstrap<?, ?> bootstrap, String host, int port) throws IOException {
        ChannelFuture bound =
                bootstrap.group(network).bind(InetAddress.getByName(host), port).awaitUninterruptibly();
        if (!bound.isSuccess()) {
            throw new IOException("cannot listen on " + host + ":" + port, bound.cause());
        }
        listeners.add(bound.channel());
        int boundPort = ((InetSocketAddress) bound.channel().localAddress()).getPort();
        context.announce("Source " + context.name() + " listens on " + host + ":" + boundPort);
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
        Duration waited = Duration.ofNanos(System.nanoTime() - entry.arrivedNanos());
        if (request.handling() == Request.Handling.ALL_OR_NOTHING) {
            return context.offer(request.events(), waited);
        }
        if (request.handling() == Request.Handling.SINGLE) {
            return context.offerSingle(request.events(), waited);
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
        boolean needsSync = unanswered.stream()
                .anyMatch(outcome -> outcome.accepted()
                        && !outcome.entry().request().events().isEmpty());
        if (!unanswered.isEmpty() && (!needsSync || context.flush(wait))) {
            List<Outcome> outcomes = List.copyOf(unanswered);
            unanswered.clear();
            network.execute(() -> outcomes.forEach(outcome -> queue.answer(outcome.entry(), outcome.accepted())));
        }
    }

    /**
     * Refuses new connections, and serves the open ones until they are idle, since a sender that gets no replies cannot
     * know what to send again.
     */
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
            Request.Handling handling = entry.request().handling();
            if (handling == Request.Handling.WAIT || handling == Request.Handling.OVER_LIMIT) {
                handle(entry);
            }
        }
    }

    @Override
    public void close() {
        network.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly();
        context.memory().holds(0);
        context.trouble("");
    }
}
