package dev.millrace.sources.net;

import dev.millrace.api.Context;
import dev.millrace.api.Deadline;
import dev.millrace.api.MemoryBudget;
import io.netty.channel.Channel;
import io.netty.channel.socket.SocketChannel;
import java.net.SocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The requests of one source that have no reply yet. The queue bounds the source's memory: senders are not read while
 * it is full, and a large request is refused if the memory budget has no room for it. Only {@link #poll} may be called
 * from outside the network thread.
 */
public final class RequestQueue {
    private static final Logger LOG = LoggerFactory.getLogger(RequestQueue.class);
    private static final Duration REPORT_INTERVAL = Duration.ofSeconds(10);

    /** The bytes of whole requests beyond which reading pauses. */
    private static final long MAX_WAITING = 8 << 20;

    /** Each connection may hold this much whatever the others do, so that large senders cannot lock small ones out. */
    static final long ALWAYS_ALLOWED = 8 << 10;

    /** The events of a whole request may weigh this much whatever the others do; reading pauses if many such wait. */
    static final long SMALL_REQUEST = 256 << 10;

    record Entry(Request request, long weight, long arrivedNanos) {}

    private final BlockingQueue<Entry> entries = new LinkedBlockingQueue<>();
    private final Set<Channel> paused = new HashSet<>();
    private final Set<Connection> connections = new HashSet<>();
    private final Context context;
    private final SenderLimits limits;
    private final MemoryBudget.Account memory;
    private long waiting;
    private long unfinished;
    private Deadline nextReport = Deadline.in(Duration.ZERO);

    RequestQueue(Context context) {
        this.context = context;
        memory = context.memory();
        limits = new SenderLimits(context);
    }

    SenderLimits limits() {
        return limits;
    }

    public Context context() {
        return context;
    }

    void opened(Connection connection) {
        connections.add(connection);
    }

    void closed(Connection connection) {
        connections.remove(connection);
    }

    /** Has each connection check whether its sender has been silent for too long. */
    void closeStalled() {
        boolean nearConnectionLimit = connections.size() > NetworkSource.MAX_CONNECTIONS / 4 * 3;
        for (Connection connection : List.copyOf(connections)) {
            connection.closeIfStalled(paused.contains(connection.channel), nearConnectionLimit);
        }
    }

    /** The bytes that the source can take on now, beyond what it holds. */
    long room() {
        return memory.available() - waiting - unfinished;
    }

    /** The bytes that the source could hold if nothing else did. */
    long limit() {
        return memory.limit();
    }

    private boolean isFull() {
        return waiting >= Math.min(MAX_WAITING, memory.share() / 2);
    }

    void submit(Channel from, Request request) {
        Entry entry = new Entry(request, request.weight(), System.nanoTime());
        waiting += entry.weight();
        memory.holds(waiting + unfinished);
        entries.add(entry);
        updateAutoRead(from);
    }

    /** Applies backpressure: a sender is read only while the queue has room and the sender reads its replies. */
    void updateAutoRead(Channel channel) {
        if (isFull()) {
            paused.add(channel);
        }
        boolean wantsNoReplies = channel instanceof SocketChannel socket && socket.isOutputShutdown();
        channel.config().setAutoRead(!isFull() && (channel.isWritable() || wantsNoReplies));
    }

    /**
     * Changes the bytes that one connection buffers of an unfinished request. Returns false if they exceed the budget.
     */
    boolean holdUnfinished(long before, long now) {
        unfinished += now - before;
        memory.holds(waiting + unfinished);
        return now <= Math.max(before, ALWAYS_ALLOWED) || room() >= 0;
    }

    /** Logs why a sender was cut off, but not so often that senders could flood the log. */
    void reportRefusal(SocketAddress sender, String why) {
        if (nextReport.hasPassed()) {
            // TLS quotes the bytes that it did not understand.
            LOG.warn("Closed the connection from {}: {}", sender, why.replaceAll(": \\p{XDigit}{10,}.*", ""));
            nextReport = Deadline.in(REPORT_INTERVAL);
        }
    }

    void answer(Entry entry, boolean accepted) {
        waiting -= entry.weight();
        memory.holds(waiting + unfinished);
        entry.request().reply().accept(accepted);
        if (!isFull() && !paused.isEmpty()) {
            List<Channel> resumed = List.copyOf(paused);
            paused.clear();
            resumed.forEach(this::updateAutoRead);
        }
    }

    /** Removes all waiting requests, after waiting up to the given time for the first. */
    List<Entry> poll(Duration wait) throws InterruptedException {
        List<Entry> taken = new ArrayList<>();
        Entry first = entries.poll(wait.toNanos(), TimeUnit.NANOSECONDS);
        if (first != null) {
            taken.add(first);
            entries.drainTo(taken);
        }
        return taken;
    }
}
