package dev.millrace.sinks.avro;

import dev.millrace.api.Batch;
import dev.millrace.api.Deadline;
import dev.millrace.api.TimedCalls;
import dev.millrace.wire.avro.AvroRpc;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One connection to an avro source, with one call at a time. */
final class AvroClient implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(AvroClient.class);
    private static final int MAX_REPLY = 1 << 20;

    private final String target;
    private final Socket plain;
    private final OutputStream out;
    private final DataInputStream in;
    private final TimedCalls calls;
    private final @Nullable Deadline resetAt;
    private int serial;

    private AvroClient(AvroSink settings, Socket plain, Socket socket) throws IOException {
        this.plain = plain;
        target = settings.host() + ":" + settings.port();
        Optional<Integer> level = settings.level();
        out = level.isEmpty()
                ? socket.getOutputStream()
                : new DeflaterOutputStream(socket.getOutputStream(), new Deflater(level.get()), 64 << 10, true);
        in = new DataInputStream(
                level.isEmpty()
                        ? new BufferedInputStream(socket.getInputStream())
                        : new InflaterInputStream(socket.getInputStream()));
        calls = new TimedCalls(target, settings.requestTimeout());
        resetAt = settings.resetInterval().isZero() ? null : Deadline.in(settings.resetInterval());
    }

    static AvroClient connect(AvroSink settings) throws IOException {
        Socket plain = new Socket();
        try {
            int timeout =
                    (int) Math.min(Integer.MAX_VALUE, settings.connectTimeout().toMillis());
            plain.connect(new InetSocketAddress(settings.host(), settings.port()), timeout);
            plain.setTcpNoDelay(true);
            plain.setSoTimeout(timeout);
            Socket socket = settings.tls().isPresent() ? settings.tls().get().secure(plain, settings.host()) : plain;
            plain.setSoTimeout(0);
            return new AvroClient(settings, plain, socket);
        } catch (IOException e) {
            plain.close();
            throw new IOException("cannot connect to " + settings.host() + ":" + settings.port(), e);
        }
    }

    boolean isDueForReset() {
        return resetAt != null && resetAt.hasPassed();
    }

    void append(Batch events) throws IOException {
        boolean handshake = ++serial == 1;
        byte[] packet = AvroRpc.packet(serial, AvroRpc.call(handshake, events));
        boolean accepted = calls.get(() -> {
            try {
                out.write(packet);
                out.flush();
                return AvroRpc.readReply(handshake, readPacket());
            } catch (EOFException | IllegalArgumentException | ZipException e) {
                throw new IOException(
                        target + " gave no proper reply; is it an avro source with the same ssl and compression-type?",
                        e);
            }
        });
        if (!accepted) {
            throw new AvroSinkWriter.RefusedException(target);
        }
    }

    private ByteBuffer readPacket() throws IOException {
        if (in.readInt() != serial) {
            throw new IllegalArgumentException("the reply is not to this call");
        }
        ByteArrayOutputStream content = new ByteArrayOutputStream();
        for (int buffers = in.readInt(); buffers > 0; buffers--) {
            int length = in.readInt();
            if (length < 0 || length > MAX_REPLY - content.size()) {
                throw new IllegalArgumentException("the reply is too long");
            }
            content.writeBytes(in.readNBytes(length));
        }
        return ByteBuffer.wrap(content.toByteArray());
    }

    /** Closes the plain socket, since closing TLS would wait for a write that hangs. */
    @Override
    public void close() {
        calls.closeWith(() -> {
            try {
                plain.close();
            } catch (IOException e) {
                LOG.debug("The connection to {} did not close cleanly", target, e);
            }
        });
    }
}
