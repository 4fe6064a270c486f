package dev.millrace.wire;

import dev.millrace.api.Batch;
import dev.millrace.api.RawText;
import java.io.ByteArrayOutputStream;
import java.util.Map;

/** Writes Avro's binary encoding, and Flume's events in it. */
public final class AvroOutput extends ByteArrayOutputStream {
    public AvroOutput number(long value) {
        long zigzag = (value << 1) ^ (value >> 63);
        for (; (zigzag & ~0x7fL) != 0; zigzag >>>= 7) {
            write((int) (zigzag | 0x80));
        }
        write((int) zigzag);
        return this;
    }

    public AvroOutput text(String text) {
        byte[] bytes = RawText.toUtf8(text);
        return number(bytes.length).fixed(bytes);
    }

    public AvroOutput fixed(byte[] bytes) {
        writeBytes(bytes);
        return this;
    }

    /** An {@code AvroFlumeEvent}, as {@link FlumeEvents} reads it. */
    public AvroOutput event(Batch batch, int event) {
        return event(batch, event, batch.allHeadersOf(event));
    }

    /** The same, with other headers. */
    public AvroOutput event(Batch batch, int event, Map<String, String> headers) {
        if (!headers.isEmpty()) {
            number(headers.size());
            headers.forEach((name, value) -> text(name).text(value));
        }
        number(0).number(batch.length(event));
        write(batch.data(), batch.start(event), batch.length(event));
        return this;
    }
}
