package dev.millrace.sources.net;

import dev.millrace.api.Deadline;
import dev.millrace.api.Failures;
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
 * The requests of one source that have no reply yet. It bounds the source's memory: senders are not read while it is
 * full. Only {@link #poll} may be called from outside the network thread.
 */
public final class Inbox {
    private static final Logger LOG = LoggerFactory.getLogger(Inbox.class);
    private static final Duration REPORT_INTERVAL = Duration.ofSeconds(10);

    /** The bytes of whole requests beyond which reading pauses. */
    private static final long MAX_WAITING = 8 << 20;

    /** The bytes of unfinished requests, over all connections, beyond which a large one is refused. */
    private static final long MAX_UNFINISHED =
            Math.min(256 << 20, Runtime.getRuntime().maxMemory() / 4);

    /** Each connection may hold this much whatever the others do, so that large senders cannot lock small ones out. */
    private static final long ALWAYS_ALLOWED = 16 << 10;

    record Entry(Request request, long weight, long arrivedNanos) {}

    private final BlockingQueue<Entry> entries = new LinkedBlockingQueue<>();
    private final Set<Channel> paused = new HashSet<>();
    private long waiting;
    private long unfinished;
    private Deadline nextReport = Deadline.in(Duration.ZERO);

    Inbox() {}

    public void submit(Channel from, Request request) {
        Entry entry = new Entry(request, request.weight(), System.nanoTime());
        waiting += entry.weight();
        entries.add(entry);
        regulate(from);
    }

    /** Reads from a sender only while there is room, and while it takes its replies. */
    void regulate(Channel channel) {
        if (waiting >= MAX_WAITING) {
            paused.add(channel);
        }
        boolean wantsNoReplies = channel instanceof SocketChannel socket && socket.isOutputShutdown();
        channel.config().setAutoRead(waiting < MAX_WAITING && (channel.isWritable() || wantsNoReplies));
    }

    /** Changes what one connection holds of an unfinished request. False if that is now too much. */
    boolean holdUnfinished(long before, long now) {
        unfinished += now - before;
        return now <= Math.max(before, ALWAYS_ALLOWED) || unfinished <= MAX_UNFINISHED;
    }

    /** Logs why a sender was cut off, but not so often that senders could flood the log. */
    void reportRefusal(SocketAddress sender, Throwable why) {
        if (nextReport.hasPassed()) {
            // TLS quotes the bytes that it did not understand.
            LOG.warn(
                    "Closed the connection from {}: {}",
                    sender,
                    Failures.describe(why).replaceAll(": \\p{XDigit}{10,}.*", ""));
            nextReport = Deadline.in(REPORT_INTERVAL);
        }
    }

    void answer(Entry entry, boolean accepted) {
        waiting -= entry.weight();
        entry.request().reply().accept(accepted);
        if (waiting < MAX_WAITING && !paused.isEmpty()) {
            List<Channel> resumed = List.copyOf(paused);
            paused.clear();
            resumed.forEach(this::regulate);
        }
    }

    /** Everything that has come, after waiting for the first. */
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
