package dev.millrace.wire.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.Batch;
import dev.millrace.api.Batches;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.ValueType;
import dev.millrace.wire.AvroOutput;
import dev.millrace.wire.FlumeEvents;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;

/**
 * The calls of Flume's {@code AvroSourceProtocol}. A packet is a serial number, a count of buffers, and each buffer with
 * its length. The first packet of each side begins with Avro's handshake.
 */
public final class AvroRpc {
    /** The {@code compression-type} of both ends. */
    public enum Compression {
        NONE,
        DEFLATE;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /**
     * A call as the server reads it.
     *
     * @param isPing whether it holds only the handshake
     * @param isSingle whether it is {@code append}, and not {@code appendBatch}
     */
    public record Call(List<Batch> events, boolean isPing, boolean isSingle) {}

    public static final Setting<Compression> COMPRESSION = Setting.of(
                    "compression-type", ValueType.oneOf(Compression.class), "Both ends must set the same.")
            .byDefault(Compression.NONE);

    private static final String PROTOCOL = """
            {"protocol":"AvroSourceProtocol","namespace":"org.apache.flume.source.avro","types":[\
            {"type":"enum","name":"Status","symbols":["OK","FAILED","UNKNOWN"]},\
            {"type":"record","name":"AvroFlumeEvent","fields":[\
            {"name":"headers","type":{"type":"map","values":"string"}},{"name":"body","type":"bytes"}]}],"messages":{\
            "append":{"request":[{"name":"event","type":"AvroFlumeEvent"}],"response":"Status"},\
            "appendBatch":{"request":[{"name":"events","type":{"type":"array","items":"AvroFlumeEvent"}}],"response":"Status"}}}""";

    private static final int HASH_BYTES = 16;
    private static final int NO_MATCH = 2;

    private AvroRpc() {}

    /** A packet with one buffer. */
    public static byte[] packet(int serial, AvroOutput content) {
        return ByteBuffer.allocate(3 * Integer.BYTES + content.size())
                .putInt(serial)
                .putInt(1)
                .putInt(content.size())
                .put(content.toByteArray())
                .array();
    }

    /** An {@code appendBatch} call. Its handshake always holds the protocol, so no server has to ask for it. */
    public static AvroOutput call(boolean handshake, Batch events) {
        AvroOutput out = new AvroOutput();
        if (handshake) {
            byte[] hash = protocolHash();
            out.fixed(hash).number(1).text(PROTOCOL).fixed(hash).number(0);
        }
        out.number(0).text("appendBatch").number(events.size());
        for (int i = 0; i < events.size(); i++) {
            out.event(events, i);
        }
        return out.number(0);
    }

    /**
     * Reads a call, and collects its events in the empty batches that it is given.
     *
     * @throws IllegalArgumentException if it is not one of this protocol
     */
    public static Call readCall(boolean handshake, ByteBuffer in, Batches events) {
        if (handshake) {
            skipHash(in);
            skipOptional(in, FlumeEvents::readBytes);
            skipHash(in);
            skipOptional(in, AvroRpc::skipMetadata);
        }
        skipMetadata(in);
        String message = FlumeEvents.readText(in);
        if (message.equals("append")) {
            FlumeEvents.read(in, events.current());
        } else if (message.equals("appendBatch")) {
            for (long left; (left = FlumeEvents.readBlockCount(in)) != 0; ) {
                while (left-- > 0) {
                    FlumeEvents.read(in, events.current());
                }
            }
        } else if (!message.isEmpty()) {
            throw new IllegalArgumentException("the call is neither append nor appendBatch");
        }
        return new Call(events.finish(), message.isEmpty(), message.equals("append"));
    }

    /**
     * Encodes the reply to a call. The protocol has only ever had one version, so every handshake is reported as
     * matching.
     */
    public static AvroOutput reply(boolean handshake, Call call, boolean accepted) {
        AvroOutput out = new AvroOutput();
        if (handshake) {
            out.number(0).number(0).number(0).number(0);
        }
        return call.isPing() ? out : out.number(0).number(0).number(accepted ? 0 : 1);
    }

    /**
     * Whether a reply says OK.
     *
     * @throws IllegalArgumentException if it is not one of this protocol
     */
    public static boolean readReply(boolean handshake, ByteBuffer in) {
        if (handshake) {
            if (FlumeEvents.readLong(in) == NO_MATCH) {
                throw new IllegalArgumentException("the handshake failed");
            }
            skipOptional(in, FlumeEvents::readBytes);
            skipOptional(in, AvroRpc::skipHash);
            skipOptional(in, AvroRpc::skipMetadata);
        }
        skipMetadata(in);
        boolean isError = FlumeEvents.readLong(in) != 0;
        return !isError && FlumeEvents.readLong(in) == 0;
    }

    private static void skipOptional(ByteBuffer in, Consumer<ByteBuffer> skip) {
        if (FlumeEvents.readLong(in) != 0) {
            skip.accept(in);
        }
    }

    private static void skipHash(ByteBuffer in) {
        in.position(in.position() + HASH_BYTES);
    }

    private static void skipMetadata(ByteBuffer in) {
        for (long left; (left = FlumeEvents.readBlockCount(in)) != 0; ) {
            while (left-- > 0) {
                FlumeEvents.readBytes(in);
                FlumeEvents.readBytes(in);
            }
        }
    }

    private static byte[] protocolHash() {
        try {
            return MessageDigest.getInstance("MD5").digest(PROTOCOL.getBytes(UTF_8));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Avro's handshake needs MD5", e);
        }
    }
}
