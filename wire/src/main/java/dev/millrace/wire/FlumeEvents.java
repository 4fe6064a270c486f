package dev.millrace.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.BatchBuilder;
import dev.millrace.api.RawText;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;

/** Flume's {@code AvroFlumeEvent} in Avro's binary encoding: a map of headers, then the body. */
public final class FlumeEvents {
    private static final int MAX_VARINT_SHIFT = 63;

    private FlumeEvents() {}

    /**
     * Reads one event into a builder, which stays as it was if the bytes are wrong.
     *
     * @throws IllegalArgumentException if the bytes are no such event
     */
    public static void read(ByteBuffer in, BatchBuilder events) {
        Map<String, String> headers = new LinkedHashMap<>();
        for (long count; (count = readBlockCount(in)) != 0; ) {
            if (count > BatchBuilder.MAX_HEADERS - headers.size()) {
                throw new IllegalArgumentException("an event has more than " + BatchBuilder.MAX_HEADERS + " headers");
            }
            for (long i = 0; i < count; i++) {
                headers.put(readText(in), RawText.fromUtf8(readBytes(in)));
            }
        }
        events.add(readBytes(in));
        headers.forEach(events::header);
    }

    /** The number of items in the next block of an array or a map; 0 ends it. */
    public static long readBlockCount(ByteBuffer in) {
        long count = readLong(in);
        if (count < 0) {
            readLong(in); // The block's size in bytes.
        }
        return count == Long.MIN_VALUE ? Long.MAX_VALUE : Math.abs(count);
    }

    public static String readText(ByteBuffer in) {
        return UTF_8.decode(readBytes(in)).toString();
    }

    public static ByteBuffer readBytes(ByteBuffer in) {
        long length = readLong(in);
        if (length < 0 || length > in.remaining()) {
            throw new IllegalArgumentException("a length is beyond the end of the data");
        }
        ByteBuffer bytes = in.slice(in.position(), (int) length);
        in.position(in.position() + (int) length);
        return bytes;
    }

    public static long readLong(ByteBuffer in) {
        long zigzag = 0;
        for (int shift = 0; shift <= MAX_VARINT_SHIFT && in.hasRemaining(); shift += 7) {
            byte next = in.get();
            zigzag |= (next & 0x7fL) << shift;
            if (next >= 0) {
                return (zigzag >>> 1) ^ -(zigzag & 1);
            }
        }
        throw new IllegalArgumentException("a number does not end");
    }
}
