package dev.millrace.sources.net;

import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.ChannelOutputShutdownEvent;
import io.netty.channel.socket.SocketChannel;
import io.netty.util.ReferenceCountUtil;
import java.io.IOException;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One sender's TCP connection, on the network thread. It stays open for replies after the sender has finished. */
public abstract class Connection extends ChannelInboundHandlerAdapter {
    private static final Logger LOG = LoggerFactory.getLogger(Connection.class);

    protected final SocketChannel channel;
    private final Inbox inbox;
    private long unfinished;
    private boolean over;

    protected Connection(SocketChannel channel, Inbox inbox) {
        this.channel = channel;
        this.inbox = inbox;
    }

    /** Takes what the handler before this one gives. The message is released afterwards. */
    protected abstract void received(Object message) throws IOException;

    /** The sender has finished, or is gone. */
    protected void ended() throws IOException {}

    protected final void submit(Request request) {
        inbox.submit(channel, request);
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
        boolean allowed = inbox.holdUnfinished(unfinished, bytes);
        unfinished = bytes;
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
            channelInactive(context);
        } else if (event instanceof ChannelOutputShutdownEvent) {
            inbox.regulate(channel);
        }
    }

    @Override
    public final void channelInactive(ChannelHandlerContext context) throws IOException {
        if (!over) {
            ended();
            hangUp();
        }
    }

    @Override
    public final void channelWritabilityChanged(ChannelHandlerContext context) {
        inbox.regulate(channel);
    }

    @Override
    public final void exceptionCaught(ChannelHandlerContext context, Throwable failure) throws IOException {
        if (failure instanceof IOException) {
            LOG.debug("The connection from {} broke", channel.remoteAddress(), failure);
        } else if (!over) {
            inbox.reportRefusal(channel.remoteAddress(), failure);
        }
        channelInactive(context);
    }
}
