package dev.millrace.sources.net;

import dev.millrace.api.Batches;
import dev.millrace.api.Failures;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.ChannelOutputShutdownEvent;
import io.netty.channel.socket.SocketChannel;
import io.netty.util.ReferenceCountUtil;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One sender's TCP connection, on the network thread. It stays open for replies after the sender has finished.
 *
 * <p>A sender that makes no progress for {@link #TIMEOUT} is stalled. Time in which it waits for the agent does not count.
 */
public abstract class Connection extends ChannelInboundHandlerAdapter {
    private static final Logger LOG = LoggerFactory.getLogger(Connection.class);

    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    /** An unfinished request must grow by this much to count as progress, so that a trickle cannot hold memory for ever. */
    private static final long MIN_PROGRESS = 1 << 10;

    protected final SocketChannel channel;
    private final RequestQueue queue;
    private long unfinished;
    private long unfinishedAtProgress;
    private long lastProgress;
    private int unanswered;
    private boolean memoryBusy;
    private boolean cutOff;
    private boolean over;

    protected Connection(SocketChannel channel, RequestQueue queue) {
        this.channel = channel;
        this.queue = queue;
        progressed();
    }

    /** Takes what the handler before this one gives. The message is released afterwards. */
    protected abstract void received(Object message) throws IOException;

    /** The sender has finished, or is gone. */
    protected void ended() throws IOException {}

    /**
     * Whether to close the connection of a stalled sender. A protocol without replies should say so only if the connection
     * holds much memory, since its sender would lose the first message that it writes to the closed socket.
     */
    protected boolean timesOut(long unfinishedBytes) {
        return unfinishedBytes > RequestQueue.ALWAYS_ALLOWED;
    }

    /** The connection is about to be closed, since its sender has stalled. */
    protected void timedOut() {}

    protected final void submit(Request request) {
        progressed();
        unanswered++;
        Request.Handling handling = cutOff ? Request.Handling.OVER_LIMIT : request.handling();
        queue.submit(channel, new Request(request.events(), handling, accepted -> {
            unanswered--;
            progressed();
            request.reply().accept(accepted && handling == request.handling());
        }));
    }

    private void progressed() {
        lastProgress = queue.clock().millis();
        unfinishedAtProgress = unfinished;
    }

    /**
     * Closes the connection if its sender has stalled.
     *
     * @param paused whether the agent is not reading from it
     * @param crowded whether connections are running out, so that even an idle one must go
     */
    final void closeIfStalled(boolean paused, boolean crowded) {
        if (paused || unanswered > 0) {
            progressed();
        } else if (queue.clock().millis() - lastProgress < TIMEOUT.toMillis()) {
            return;
        } else if (over) {
            // The sender does not take its last replies.
            var unused = channel.close();
        } else if (crowded || timesOut(unfinished)) {
            if (unfinished > 0) {
                queue.reportRefusal(
                        channel.remoteAddress(),
                        "it has left a message unfinished for " + TIMEOUT.toSeconds() + " seconds");
            }
            timedOut();
            cutOff();
        }
    }

    /** Ends the connection in the middle of a message. What {@link #ended} makes of the fragment is a dead letter. */
    protected final void cutOff() {
        cutOff = true;
        try {
            end();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void end() throws IOException {
        if (!over) {
            ended();
            hangUp();
        }
    }

    /** Empty batches for the events of a request, which may take what room the source has. */
    protected final Batches newBatches() {
        long room = queue.room();
        memoryBusy = room + unfinished < queue.limit() - RequestQueue.SMALL_REQUEST;
        return new Batches(queue.clock().millis(), Math.max(RequestQueue.SMALL_REQUEST, room));
    }

    /**
     * Whether a request that {@link #hold} or its {@link #newBatches} refused may fit later, since others held the memory.
     * They may have freed it by now, so the answer is the one from when the room was measured.
     */
    protected final boolean wasMemoryBusy() {
        return memoryBusy;
    }

    /** Sends something after the replies to all earlier requests. */
    protected final void sendInTurn(Object message) {
        submit(new Request(List.of(), Request.Handling.WAIT, accepted -> send(message)));
    }

    protected final void send(Object message) {
        var unused = channel.writeAndFlush(message);
    }

    /** Says how much of an unfinished request is held. If that is refused, the connection must drop it. */
    protected final boolean hold(long bytes) {
        boolean allowed = queue.holdUnfinished(unfinished, bytes);
        memoryBusy = !allowed && bytes <= queue.limit();
        unfinished = bytes;
        if (bytes < unfinishedAtProgress || bytes >= unfinishedAtProgress + MIN_PROGRESS) {
            progressed();
        }
        return allowed;
    }

    /** Ignores further input, and closes once every reply has gone out. */
    protected final void hangUp() {
        if (!over) {
            over = true;
            hold(0);
            submit(new Request(
                    List.of(),
                    Request.Handling.WAIT,
                    accepted -> channel.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(ChannelFutureListener.CLOSE)));
        }
    }

    @Override
    public final void handlerAdded(ChannelHandlerContext context) {
        queue.opened(this);
    }

    @Override
    public final void handlerRemoved(ChannelHandlerContext context) {
        queue.closed(this);
    }

    @Override
    public final void channelRead(ChannelHandlerContext context, Object message) throws IOException {
        try {
            if (!over) {
                received(message);
            }
        } finally {
            ReferenceCountUtil.release(message);
        }
    }

    @Override
    public final void userEventTriggered(ChannelHandlerContext context, Object event) throws IOException {
        if (event instanceof ChannelInputShutdownEvent) {
            end();
        } else if (event instanceof ChannelOutputShutdownEvent) {
            queue.updateAutoRead(channel);
        }
    }

    @Override
    public final void channelInactive(ChannelHandlerContext context) throws IOException {
        end();
    }

    @Override
    public final void channelWritabilityChanged(ChannelHandlerContext context) {
        queue.updateAutoRead(channel);
    }

    @Override
    public final void exceptionCaught(ChannelHandlerContext context, Throwable failure) throws IOException {
        if (failure instanceof IOException) {
            LOG.debug("The connection from {} broke", channel.remoteAddress(), failure);
        } else if (!over) {
            queue.reportRefusal(channel.remoteAddress(), Failures.describe(failure));
        }
        end();
    }
}
