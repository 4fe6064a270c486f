package dev.millrace.channels.file;

import dev.millrace.api.Batch;
import dev.millrace.api.HeaderValues;
import dev.millrace.api.Span;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;

/**
 * Encodes the events' offsets in their stream, which end a {@link LogRecord.Events} that has a span. A version byte is
 * followed by each offset's distance from the one before, as an unsigned LEB128 number. Version 1 stored no offsets.
 */
final class StoredOffsets {
    private static final byte VERSION = 2;
    private static final int MAX_BYTES_PER_OFFSET = 10;

    private StoredOffsets() {}

    static ByteBuffer encode(Batch batch, Span span) {
        ByteBuffer out =
                ByteBuffer.allocate(1 + batch.size() * MAX_BYTES_PER_OFFSET).put(VERSION);
        long previous = span.from();
        for (int event = 0; event < batch.size(); event++) {
            long offset = batch.offset(event);
            long distance = offset - previous;
            for (; distance >>> 7 != 0; distance >>>= 7) {
                out.put((byte) (distance | 0x80));
            }
            out.put((byte) distance);
            previous = offset;
        }
        return out.flip();
    }

    /** Gives the events their span and the offsets in the rest of their record. Events of version 1 get neither. */
    static Batch restore(Batch events, Span span, InputStream rest) throws IOException {
        ByteBuffer in = ByteBuffer.wrap(rest.readAllBytes());
        if (!in.hasRemaining() || in.get() != VERSION) {
            return events;
        }
        long[] offsets = new long[events.size()];
        long offset = span.from();
        for (int event = 0; event < offsets.length; event++) {
            byte group = -1;
            for (int shift = 0; group < 0; shift += 7) {
                group = in.get();
                offset += (group & 0x7fL) << shift;
            }
            offsets[event] = offset;
        }
        return events.at(span, HeaderValues.ofNumbers(offsets));
    }
}
