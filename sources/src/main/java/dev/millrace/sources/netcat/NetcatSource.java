package dev.millrace.sources.netcat;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.millrace.api.Batch;
import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.source.Source;
import dev.millrace.sources.lines.Charsets;
import dev.millrace.sources.lines.LineBuffer;
import dev.millrace.sources.lines.Lines;
import dev.millrace.sources.net.Connection;
import dev.millrace.sources.net.NetworkSource;
import dev.millrace.sources.net.Request;
import dev.millrace.sources.net.RequestQueue;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.socket.SocketChannel;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Takes lines over TCP, and answers each once it is in the channels. */
public record NetcatSource(int maxLength, boolean acknowledge, Charset charset) implements NetworkSource.Protocol {
    private static final Setting<String> BIND =
            Setting.text("bind", "The address to listen on.").required();
    private static final Setting<Integer> MAX_LENGTH = Setting.of(
                    "max-line-length",
                    ValueType.POSITIVE,
                    "The longest line in characters, with its line feed. A longer one is answered with FAILED and kept as a dead letter; later lines go on.")
            .byDefault(1 << 20);
    private static final Setting<Boolean> ACKNOWLEDGE =
            Setting.flag("ack-every-event", true, "Whether each line is answered with OK.");
    private static final Setting<Charset> ENCODING = Setting.of(
                    "encoding", Charsets.LINE_SAFE, "The senders' charset. Bodies are UTF-8.")
            .byDefault("UTF-8");
    private static final int MAX_BYTES_PER_CHARACTER = 4;

    public static final ComponentType<Source> TYPE = new ComponentType<>(
            Source.class,
            List.of("netcat", "org.apache.flume.source.NetcatSource"),
            "Takes lines over TCP. It cannot replay.",
            List.of(BIND, NetworkSource.PORT, MAX_LENGTH, ACKNOWLEDGE, ENCODING),
            NetcatSource::create);

    private static Source create(Settings settings) {
        var netcat = new NetcatSource(settings.get(MAX_LENGTH) - 1, settings.get(ACKNOWLEDGE), settings.get(ENCODING));
        return NetworkSource.tcp(
                settings.get(BIND), Optional.empty(), Map.of(settings.get(NetworkSource.PORT), netcat));
    }

    @Override
    public void install(SocketChannel channel, RequestQueue queue) {
        channel.pipeline().addLast(new Sender(channel, queue));
    }

    private final class Sender extends Connection implements LineBuffer.Receiver {
        private final LineBuffer buffer;

        Sender(SocketChannel channel, RequestQueue queue) {
            super(channel, queue);
            buffer = new LineBuffer(
                    (int) Math.min(Lines.MAX_LENGTH, (long) maxLength * MAX_BYTES_PER_CHARACTER), clock, this);
        }

        @Override
        protected void received(Object message) throws IOException {
            byte[] bytes = ByteBufUtil.getBytes((ByteBuf) message);
            buffer.add(bytes, bytes.length);
            if (!hold(buffer.held())) {
                sendInOrder(text("FAILED: too many long lines at once\n"));
                cutOff();
            }
        }

        @Override
        protected void ended() throws IOException {
            buffer.end();
        }

        @Override
        public void lines(Batch raw) {
            Batch lines = Charsets.toUtf8(raw, charset);
            int from = 0;
            for (int i = 0; i < lines.size(); i++) {
                if (lines.length(i) > maxLength && lines.text(i).length() > maxLength) {
                    accept(lines.slice(from, i));
                    overlong(lines.slice(i, i + 1), true);
                    from = i + 1;
                }
            }
            accept(lines.slice(from, lines.size()));
        }

        private void accept(Batch lines) {
            submit(new Request(
                    List.of(lines),
                    Request.Handling.WAIT,
                    accepted -> reply(acknowledge && accepted, "OK\n", lines.size())));
        }

        @Override
        public void overlong(Batch piece, boolean isFirst) {
            submit(new Request(
                    List.of(piece),
                    Request.Handling.OVER_LIMIT,
                    accepted -> reply(isFirst, "FAILED: the line is longer than max-line-length\n", 1)));
        }

        private void reply(boolean wanted, String line, int times) {
            if (wanted) {
                send(text(line.repeat(times)));
            }
        }

        private ByteBuf text(String text) {
            return Unpooled.wrappedBuffer(text.getBytes(US_ASCII));
        }
    }
}
