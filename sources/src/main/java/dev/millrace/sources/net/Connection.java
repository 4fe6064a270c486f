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
import java.time.Clock;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One sender's TCP connection, on the network thread. It stays open for replies after the sender has finished.
 *
 * <p>A sender is stalled when its {@link StallTimer} expires. Time in which it waits for the agent does not count.
 */
public abstract class Connection extends ChannelInboundHandlerAdapter {
    private static final Logger LOG = LoggerFactory.getLogger(Connection.class);

    protected final SocketChannel channel;
    protected final Clock clock;
    private final RequestQueue queue;
    private final StallTimer timer;
    private long unfinished;
    private int unanswered;
    private boolean memoryBusy;
    private boolean cutOff;
    private boolean isClosing;

    protected Connection(SocketChannel channel, RequestQueue queue) {
        this.channel = channel;
        this.queue = queue;
        clock = queue.context().clock();
        timer = new StallTimer(clock);
    }

    /** Handles a message from the previous handler of the pipeline. The message is released afterwards. */
    protected abstract void received(Object message) throws IOException;

    /** Called once, when the sender has closed its half of the connection or the connection is lost. */
    protected void ended() throws IOException {}

    /**
     * Whether to close the connection of a stalled sender. A protocol without replies should say so only if the connection
     * holds much memory, since its sender would lose the first message that it writes to the closed socket.
     */
    protected boolean timesOut(long unfinishedBytes) {
        return unfinishedBytes > RequestQueue.ALWAYS_ALLOWED;
    }

    /** Called just before the connection of a stalled sender is closed. */
    protected void timedOut() {}

    protected final void submit(Request request) {
        timer.reset(unfinished);
        unanswered++;
        Request.Handling handling = cutOff ? Request.Handling.OVER_LIMIT : request.handling();
        queue.submit(channel, new Request(request.events(), handling, accepted -> {
            unanswered--;
            timer.reset(unfinished);
            request.reply().accept(accepted && handling == request.handling());
        }));
    }

    /**
     * Closes the connection if its sender has stalled.
     *
     * @param paused whether the agent is not reading from it
     * @param nearConnectionLimit whether connections are running out, so that even an idle one is closed
     */
    final void closeIfStalled(boolean paused, boolean nearConnectionLimit) {
        if (paused || unanswered > 0) {
            timer.reset(unfinished);
        } else if (!timer.hasExpired()) {
            return;
        } else if (isClosing) {
            // The sender does not take its last replies.
            var unused = channel.close();
        } else if (nearConnectionLimit || timesOut(unfinished)) {
            if (unfinished > 0) {
                queue.reportRefusal(
                        channel.remoteAddress(),
                        "it has left a message unfinished for " + StallTimer.TIMEOUT.toSeconds() + " seconds");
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
        if (!isClosing) {
            ended();
            closeAfterReplies();
        }
    }

    /** Returns empty batches for the events of a request, limited to the memory that the source has free. */
    protected final Batches newBatches() {
        long room = queue.room();
        memoryBusy = room + unfinished < queue.limit() - RequestQueue.SMALL_REQUEST;
        return new Batches(clock.millis(), Math.max(RequestQueue.SMALL_REQUEST, room));
    }

    /**
     * Whether the last refusal by {@link #hold} or {@link #newBatches} was caused by memory that others held, so that
     * the request may fit later. The answer is from the time of the refusal, since that memory may have been freed by
     * now.
     */
    protected final boolean wasMemoryBusy() {
        return memoryBusy;
    }

    /** Called when a request is refused for want of memory. One that could never fit is the sender's fault, and not the source's. */
    protected final void reportIfMemoryBusy() {
        if (memoryBusy) {
            queue.limits().refusedForMemory();
        }
    }

    /** Sends something after the replies to all earlier requests. */
    protected final void sendInOrder(Object message) {
        submit(new Request(List.of(), Request.Handling.WAIT, accepted -> send(message)));
    }

    protected final void send(Object message) {
        var unused = channel.writeAndFlush(message);
    }

    /**
     * Accounts for the bytes buffered of an unfinished request. If it returns false, the caller must drop the request.
     */
    protected final boolean hold(long bytes) {
        boolean allowed = queue.holdUnfinished(unfinished, bytes);
        memoryBusy = !allowed && bytes <= queue.limit();
        reportIfMemoryBusy();
        unfinished = bytes;
        timer.resetIfProgressed(bytes);
        return allowed;
    }

    /** Ignores further input, and closes once every reply has gone out. */
    protected final void closeAfterReplies() {
        if (!isClosing) {
            isClosing = true;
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
            if (!isClosing) {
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
        if (failure instanceof Batches.NoRoom) {
            reportIfMemoryBusy();
        }
        if (failure instanceof IOException) {
            LOG.debug("The connection from {} broke", channel.remoteAddress(), failure);
        } else if (!isClosing) {
            queue.reportRefusal(channel.remoteAddress(), Failures.describe(failure));
        }
        end();
    }
}
