package dev.millrace.sources.avro;

import dev.millrace.sources.net.Connection;
import dev.millrace.sources.net.Request;
import dev.millrace.sources.net.RequestQueue;
import dev.millrace.wire.avro.AvroRpc;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.socket.SocketChannel;
import java.nio.ByteBuffer;

/** Gathers the packets of one client, and answers each call once its events are in the channels. */
final class AvroConnection extends Connection {
    private enum Next {
        SERIAL,
        BUFFER_COUNT,
        BUFFER_LENGTH,
        CONTENT
    }

    private final int maxBytes;
    private final ByteBuffer number = ByteBuffer.allocate(Integer.BYTES);
    private ByteBuf content = Unpooled.buffer(0);
    private Next next = Next.SERIAL;
    private int serial;
    private int buffersLeft;
    private int bytesLeft;
    private boolean handshakeDone;

    AvroConnection(SocketChannel channel, RequestQueue queue, int maxBytes) {
        super(channel, queue);
        this.maxBytes = maxBytes;
    }

    @Override
    protected void received(Object message) {
        ByteBuf in = (ByteBuf) message;
        while (in.isReadable()) {
            if (next == Next.CONTENT) {
                int length = Math.min(bytesLeft, in.readableBytes());
                content.writeBytes(in, length);
                bytesLeft -= length;
                if (!hold(content.readableBytes())) {
                    throw new IllegalArgumentException("the agent has too little memory for its call now");
                }
            } else if (!number.put(in.readByte()).hasRemaining()) {
                take(number.getInt(0));
                number.clear();
            }
            if (next == Next.CONTENT && bytesLeft == 0) {
                next = --buffersLeft > 0 ? Next.BUFFER_LENGTH : Next.SERIAL;
                if (buffersLeft == 0) {
                    dispatch();
                }
            }
        }
    }

    @Override
    protected boolean timesOut(long unfinishedBytes) {
        return next != Next.SERIAL || number.position() > 0;
    }

    @Override
    protected void ended() {
        content = Unpooled.buffer(0);
    }

    private void take(int value) {
        if (next == Next.SERIAL) {
            serial = value;
            next = Next.BUFFER_COUNT;
        } else if (value < 0
                || value > maxBytes - content.readableBytes()
                || (value == 0 && next == Next.BUFFER_COUNT)) {
            throw new IllegalArgumentException(
                    "it is no Avro client with the same ssl and compression-type, or its call is larger than maxRequestBytes");
        } else if (next == Next.BUFFER_COUNT) {
            buffersLeft = value;
            next = Next.BUFFER_LENGTH;
        } else {
            bytesLeft = value;
            next = Next.CONTENT;
        }
    }

    private void dispatch() {
        boolean handshake = !handshakeDone;
        int replyTo = serial;
        AvroRpc.Call call = AvroRpc.readCall(handshake, content.nioBuffer(), newBatches());
        handshakeDone = true;
        content = Unpooled.buffer(0);
        hold(0);
        submit(new Request(
                call.events(),
                call.isSingle() ? Request.Handling.SINGLE : Request.Handling.ALL_OR_NOTHING,
                accepted -> send(
                        Unpooled.wrappedBuffer(AvroRpc.packet(replyTo, AvroRpc.reply(handshake, call, accepted))))));
    }
}
