package dev.millrace.sources.net;

import dev.millrace.api.BatchBuilder;
import dev.millrace.api.Failures;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.socket.DatagramPacket;
import java.net.InetSocketAddress;
import java.time.Clock;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns the datagrams of each read into one request. */
public final class Datagrams extends SimpleChannelInboundHandler<DatagramPacket> {
    private static final Logger LOG = LoggerFactory.getLogger(Datagrams.class);

    /** Makes events of one datagram, on the network thread. */
    public interface Decoder {
        void decode(byte[] datagram, InetSocketAddress sender, Clock clock, BatchBuilder events);
    }

    private final RequestQueue queue;
    private final Decoder decoder;

    private BatchBuilder events = new BatchBuilder();

    Datagrams(RequestQueue queue, Decoder decoder) {
        this.queue = queue;
        this.decoder = decoder;
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, DatagramPacket packet) {
        decoder.decode(
                ByteBufUtil.getBytes(packet.content()),
                packet.sender(),
                queue.context().clock(),
                events);
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
        if (events.size() > 0) {
            queue.submit(
                    context.channel(),
                    Request.unanswered(events.build(queue.context().clock().millis())));
            events = new BatchBuilder();
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
        LOG.warn(
                "A datagram to {} could not be read: {}", context.channel().localAddress(), Failures.describe(failure));
    }
}
