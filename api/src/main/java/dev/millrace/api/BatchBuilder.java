package dev.millrace.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Copies events into one batch. A builder cannot be reused after {@link #build}. */
public final class BatchBuilder {
    /** The most headers that a sender may give one event. */
    public static final int MAX_HEADERS = 1000;

    private static final int MAX_SLOTS = 1 << 20;

    private final Map<String, @Nullable String[]> headers = new LinkedHashMap<>();
    private byte[] data;
    private int[] starts;
    private int size;
    private long headerValues;

    public BatchBuilder() {
        this(16, 256);
    }

    /** Creates a builder with an initial capacity in events and in body bytes. */
    public BatchBuilder(int events, int bytes) {
        data = new byte[bytes + events];
        starts = new int[events + 1];
    }

    public BatchBuilder add(String body) {
        return add(body.getBytes(UTF_8));
    }

    public BatchBuilder add(byte[] body) {
        return add(body, 0, body.length);
    }

    public BatchBuilder add(byte[] source, int from, int length) {
        int at = append(length);
        System.arraycopy(source, from, data, at, length);
        return this;
    }

    /** Adds the remaining bytes, and leaves the buffer's position as it is. */
    public BatchBuilder add(ByteBuffer body) {
        int at = append(body.remaining());
        body.get(body.position(), data, at, body.remaining());
        return this;
    }

    /** Sets a header of the event added last. */
    public BatchBuilder header(String name, String value) {
        @Nullable String[] values = headers.get(name);
        if (values == null || values.length < size) {
            values = values == null ? new String[size] : Arrays.copyOf(values, size * 2);
            headers.put(name, values);
        }
        values[size - 1] = value;
        headerValues++;
        return this;
    }

    long entries() {
        return size + headerValues;
    }

    /** Returns the total length of the bodies and their line feeds. */
    public int bytes() {
        return starts[size];
    }

    public int size() {
        return size;
    }

    /**
     * Returns whether the caller should start a new batch. Each distinct header name takes an array slot for every
     * event.
     */
    public boolean hasTooManyHeaders() {
        return headers.size() > MAX_HEADERS || (long) headers.size() * size > MAX_SLOTS;
    }

    public Batch build(long arrival) {
        Map<String, HeaderValues> columns = new LinkedHashMap<>();
        headers.forEach((name, values) -> columns.put(name, column(Arrays.copyOf(values, size))));
        return Batch.wrap(data, starts, size, arrival).withHeaders(columns);
    }

    private static HeaderValues column(@Nullable String[] values) {
        String first = values[0];
        return first != null && Arrays.stream(values).allMatch(first::equals)
                ? HeaderValues.of(first)
                : HeaderValues.ofTexts(values);
    }

    private int append(int length) {
        int at = starts[size];
        int end = Math.addExact(at, length + 1);
        if (end > data.length) {
            data = Arrays.copyOf(data, Math.max(end, data.length + data.length / 2));
        }
        if (size + 1 == starts.length) {
            starts = Arrays.copyOf(starts, starts.length * 2);
        }
        data[end - 1] = '\n';
        starts[++size] = end;
        return at;
    }
}
