package dev.millrace.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.path.TemplateValues;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntPredicate;
import java.util.function.IntUnaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Events that travel together: one byte buffer, the offsets into it, and a {@link HeaderValues} for each header.
 *
 * <p>Each body is followed in the buffer by a line feed that is no part of it, so a run of events is already a run of
 * lines. A batch is immutable and may be shared between threads; nobody writes to {@link #data()}.
 */
public final class Batch implements TemplateValues {
    /**
     * Begins the name of an internal header, which holds what Flume's events cannot express, such as a null Kafka value.
     * Internal headers are stored and forwarded like others, but interceptors cannot remove them and output omits them.
     */
    public static final String INTERNAL = "millrace:";

    private static final int BYTES_PER_REFERENCE = 8;
    private static final int BYTES_PER_STRING = 48;
    private static final int BYTES_PER_HEADER = 128;
    private static final int BYTES_PER_BATCH = 256;

    private final byte[] data;
    private final int[] starts;
    private final int first;
    private final int size;
    private final long arrival;
    private final Map<String, HeaderValues> headers;
    private final @Nullable Span span;
    private final HeaderValues offsets;

    private Batch(
            byte[] data,
            int[] starts,
            int first,
            int size,
            long arrival,
            Map<String, HeaderValues> headers,
            @Nullable Span span,
            HeaderValues offsets) {
        this.data = data;
        this.starts = starts;
        this.first = first;
        this.size = size;
        this.arrival = arrival;
        this.headers = headers;
        this.span = span;
        this.offsets = offsets;
    }

    /**
     * Creates a batch from a buffer of lines, and takes ownership of the arrays.
     *
     * @param starts where each body begins, and then where one more would; a line feed precedes all but the first
     * @param arrival when the events reached the agent, in epoch milliseconds
     */
    public static Batch wrap(byte[] data, int[] starts, int size, long arrival) {
        return new Batch(data, starts, 0, size, arrival, Map.of(), null, HeaderValues.ABSENT);
    }

    /** Creates a batch without events, which only advances the position of a stream. */
    public static Batch marker(Span span) {
        return wrap(new byte[0], new int[1], 0, 0).at(span, HeaderValues.ABSENT);
    }

    @Override
    public int size() {
        return size;
    }

    public byte[] data() {
        return data;
    }

    /** Returns the index of a body in {@link #data()}. {@code start(size())} is the end of the last line. */
    public int start(int event) {
        return starts[first + event];
    }

    public int length(int event) {
        return start(event + 1) - start(event) - 1;
    }

    /** Returns the total length of the bodies and their line feeds. */
    public int bytes() {
        return start(size) - start(0);
    }

    /** Estimates how many bytes of heap the events and their headers take. */
    public long weight() {
        long weight = BYTES_PER_BATCH + bytes() + (long) size * (Integer.BYTES + (span == null ? 0 : Long.BYTES));
        for (HeaderValues values : headers.values()) {
            int count = values.isShared() ? 1 : size;
            weight += BYTES_PER_HEADER + (values.isNumeric() ? (long) count * Long.BYTES : textWeight(values, count));
        }
        return weight;
    }

    private static long textWeight(HeaderValues values, int events) {
        long weight = 0;
        for (int i = values.nextCandidate(0); i < events; i = values.nextCandidate(i + 1)) {
            String text = values.text(i);
            weight += BYTES_PER_REFERENCE + (text == null ? 0 : BYTES_PER_STRING + text.length());
        }
        return weight;
    }

    /** A copy of a body. */
    public byte[] body(int event) {
        return Arrays.copyOfRange(data, start(event), start(event + 1) - 1);
    }

    /** A body read as UTF-8. */
    public String text(int event) {
        return new String(data, start(event), length(event), UTF_8);
    }

    @Override
    public long arrival() {
        return arrival;
    }

    public Map<String, HeaderValues> headers() {
        return headers;
    }

    @Override
    public HeaderValues header(String name) {
        return headers.getOrDefault(name, HeaderValues.ABSENT);
    }

    /** A copy of one event's headers, without the internal ones. */
    public Map<String, String> headersOf(int event) {
        return copyHeaders(event, false);
    }

    /** The same as {@link #headersOf}, with binary values made {@linkplain RawText#printable printable}. */
    public Map<String, String> printableHeadersOf(int event) {
        Map<String, String> copy = headersOf(event);
        copy.replaceAll((name, value) -> RawText.printable(value));
        return copy;
    }

    /** Returns a copy of one event's headers, including the internal ones, for storing or forwarding the event. */
    public Map<String, String> allHeadersOf(int event) {
        return copyHeaders(event, true);
    }

    private Map<String, String> copyHeaders(int event, boolean withInternal) {
        Map<String, String> copy = new LinkedHashMap<>();
        headers.forEach((name, values) -> {
            String value = values.text(event);
            if (value != null && (withInternal || !name.startsWith(INTERNAL))) {
                copy.put(name, value);
            }
        });
        return copy;
    }

    /** Returns the range of its stream that this batch covers, or null if the source cannot replay its events. */
    public @Nullable Span span() {
        return span;
    }

    /** An event's offset in its stream, if there is a {@link #span()}. */
    public long offset(int event) {
        return offsets.number(event);
    }

    /** Returns these events with the given span and with their offsets in it, which must not decrease. */
    public Batch at(Span newSpan, HeaderValues newOffsets) {
        return new Batch(data, starts, first, size, arrival, headers, newSpan, newOffsets);
    }

    /** Returns these events with the same offsets and another span. */
    public Batch withSpan(Span newSpan) {
        return at(newSpan, offsets);
    }

    /**
     * Returns these events as a replacement for another batch. Each inherits the offset and the internal headers of the
     * event that {@code origin} maps it to.
     */
    public Batch derivedFrom(Batch original, IntUnaryOperator origin) {
        int[] origins = IntStream.range(0, size).map(origin).toArray();
        Batch derived = original.span == null ? this : at(original.span, original.offsets.pick(origins));
        for (Map.Entry<String, HeaderValues> header : original.headers.entrySet()) {
            if (header.getKey().startsWith(INTERNAL)) {
                derived = derived.withHeader(header.getKey(), header.getValue().pick(origins));
            }
        }
        return derived;
    }

    /**
     * Returns the first index from {@code wanted} on where the batch may be split. Events that share an offset must
     * commit together.
     */
    public int sliceEnd(int wanted) {
        int end = Math.min(wanted, size);
        while (span != null && end > 0 && end < size && offset(end) == offset(end - 1)) {
            end++;
        }
        return end;
    }

    /** Replaces all headers but the internal ones. */
    public Batch withHeaders(Map<String, HeaderValues> newHeaders) {
        Map<String, HeaderValues> copy = new LinkedHashMap<>(newHeaders);
        headers.forEach((name, values) -> {
            if (name.startsWith(INTERNAL)) {
                copy.putIfAbsent(name, values);
            }
        });
        return new Batch(data, starts, first, size, arrival, Collections.unmodifiableMap(copy), span, offsets);
    }

    public Batch withHeader(String name, HeaderValues values) {
        Map<String, HeaderValues> changed = new LinkedHashMap<>(headers);
        changed.put(name, values);
        return withHeaders(changed);
    }

    /** Sets a header on the events that lack it. */
    public Batch withDefaultHeader(String name, HeaderValues values) {
        HeaderValues present = header(name);
        if (!present.isShared() && !present.isNumeric()) {
            @Nullable String[] merged = new String[size];
            for (int i = 0; i < size; i++) {
                merged[i] = present.has(i) ? present.text(i) : values.text(i);
            }
            return withHeader(name, HeaderValues.ofTexts(merged));
        }
        return present.has(0) ? this : withHeader(name, values);
    }

    /** Returns the events {@code [from, to)}, without copying them. Adjacent slices have adjacent spans. */
    public Batch slice(int from, int to) {
        Objects.checkFromToIndex(from, to, size);
        if (from == 0 && to == size) {
            return this;
        }
        Span part = span == null ? null : span.between(boundary(span, from), boundary(span, to));
        Map<String, HeaderValues> rest = from == 0 ? headers : mapHeaders(values -> values.skip(from));
        return new Batch(data, starts, first + from, to - from, arrival, rest, part, offsets.skip(from));
    }

    /** Returns the events that pass a test. The span does not change, so the dropped events still count as read. */
    public Batch filter(IntPredicate keep) {
        int[] kept = IntStream.range(0, size).filter(keep).toArray();
        if (kept.length == size) {
            return this;
        }
        int[] keptStarts = new int[kept.length + 1];
        for (int i = 0; i < kept.length; i++) {
            keptStarts[i + 1] = keptStarts[i] + length(kept[i]) + 1;
        }
        byte[] keptData = new byte[keptStarts[kept.length]];
        for (int i = 0; i < kept.length; i++) {
            System.arraycopy(data, start(kept[i]), keptData, keptStarts[i], length(kept[i]) + 1);
        }
        Map<String, HeaderValues> keptHeaders = mapHeaders(values -> values.pick(kept));
        return new Batch(keptData, keptStarts, 0, kept.length, arrival, keptHeaders, span, offsets.pick(kept));
    }

    private long boundary(Span whole, int event) {
        if (event == 0) {
            return whole.from();
        }
        return event == size ? whole.to() : offset(event);
    }

    private Map<String, HeaderValues> mapHeaders(UnaryOperator<HeaderValues> change) {
        Map<String, HeaderValues> changed = new LinkedHashMap<>(headers);
        changed.replaceAll((name, values) -> change.apply(values));
        return Collections.unmodifiableMap(changed);
    }
}
