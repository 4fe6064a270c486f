package dev.millrace.sources.syslog;

import dev.millrace.api.BatchBuilder;
import dev.millrace.sources.net.Connection;
import dev.millrace.sources.net.Request;
import dev.millrace.sources.net.RequestQueue;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.socket.SocketChannel;
import java.net.InetSocketAddress;
import java.util.List;

/** One sender of syslog over TCP. It gets no replies. */
final class SyslogConnection extends Connection implements SyslogFrames.Receiver {
    private final SyslogEvents decoder;
    private final SyslogFrames frames;
    private final InetSocketAddress sender;

    private BatchBuilder events = new BatchBuilder();

    SyslogConnection(SocketChannel channel, RequestQueue queue, SyslogEvents decoder, int maxLength) {
        super(channel, queue);
        this.decoder = decoder;

        frames = new SyslogFrames(maxLength, this);
        sender = channel.remoteAddress();
    }

    @Override
    protected void received(Object bytes) {
        frames.add(ByteBufUtil.getBytes((ByteBuf) bytes));
        flush();
        if (!hold(frames.held())) {
            cutOff();
        }
    }

    @Override
    protected void ended() {
        frames.end();
        flush();
    }

    @Override
    public void message(byte[] message) {
        decoder.decode(message, sender, clock, events);
    }

    @Override
    public void overlong(byte[] piece) {
        submit(new Request(
                List.of(new BatchBuilder().add(piece).build(clock.millis())),
                Request.Handling.OVER_LIMIT,
                refused -> {}));
    }

    private void flush() {
        if (events.size() > 0) {
            submit(Request.unanswered(events.build(clock.millis())));
            events = new BatchBuilder();
        }
    }
}
