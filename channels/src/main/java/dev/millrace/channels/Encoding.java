package dev.millrace.channels;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.Batch;
import dev.millrace.api.HeaderValues;
import dev.millrace.api.Span;
import dev.millrace.api.sink.Progress;
import dev.millrace.storage.Binary;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The stored form of batches, spans and progress, as {@code docs/formats.md} describes it. */
public final class Encoding {
    // The byte that says in which form the values of a header are stored.
    private static final int SHARED = 0;
    private static final int NUMBERS = 1;
    private static final int TEXTS = 2;
    private static final int SPARSE = 3;

    /** A span's kind is stored as its place in this list, counted from 1. A 0 stands for no span. */
    private static final List<Span.Kind> SPAN_KINDS = List.of(Span.Kind.PERISHABLE, Span.Kind.RETAINED, Span.Kind.LAST);

    private Encoding() {}

    /** Writes a whole batch: its span, its events, and their offsets if it has a span. */
    public static void writeBatch(DataOutput out, Batch batch) throws IOException {
        writeSpan(out, batch.span());
        writeEvents(out, batch);
        if (batch.span() != null) {
            writeNumbers(out, batch.size(), batch::offset);
        }
    }

    public static Batch readBatch(DataInput in) throws IOException {
        Span span = readSpan(in);
        Batch batch = readEvents(in);
        return span == null ? batch : batch.at(span, readNumbers(in, batch.size()));
    }

    /** Writes the events with their headers, but not their span or offsets. */
    public static void writeEvents(DataOutput out, Batch batch) throws IOException {
        writeEventsWithoutBodies(out, batch);
        out.write(batch.data(), batch.start(0), batch.bytes());
    }

    /** Writes what {@link #writeEvents} does, up to the bodies, which the caller must append. */
    public static void writeEventsWithoutBodies(DataOutput out, Batch batch) throws IOException {
        int size = batch.size();
        out.writeInt(size);
        out.writeLong(batch.arrival());
        Binary.writeMap(out, batch.headers(), (to, header) -> writeHeader(to, header, size));
        ByteBuffer ends = ByteBuffer.allocate(size * Integer.BYTES);
        for (int i = 1; i <= size; i++) {
            ends.putInt(batch.start(i) - batch.start(0));
        }
        out.write(ends.array());
    }

    public static Batch readEvents(DataInput in) throws IOException {
        int size = in.readInt();
        long arrival = in.readLong();
        Map<String, HeaderValues> headers = Binary.readMap(in, from -> readHeader(from, size));
        int[] starts = new int[size + 1];
        readBuffer(in, size * Integer.BYTES).asIntBuffer().get(starts, 1, size);
        return Batch.wrap(readBuffer(in, starts[size]).array(), starts, size, arrival)
                .withHeaders(headers);
    }

    public static void writeSpan(DataOutput out, @Nullable Span span) throws IOException {
        if (span == null) {
            out.writeByte(0);
            return;
        }
        out.writeByte(SPAN_KINDS.indexOf(span.kind()) + 1);
        Binary.writeText(out, span.stream());
        out.writeLong(span.begin());
        out.writeLong(span.from());
        out.writeLong(span.to());
        Binary.writeText(out, span.note());
    }

    public static @Nullable Span readSpan(DataInput in) throws IOException {
        int code = in.readByte();
        if (code == 0) {
            return null;
        }
        Span.Kind kind = SPAN_KINDS.get(code - 1);
        return new Span(Binary.readText(in), in.readLong(), in.readLong(), in.readLong(), Binary.readText(in), kind);
    }

    public static void writeProgress(DataOutput out, Progress progress) throws IOException {
        Binary.writeText(out, progress.format());
        Binary.writeList(out, progress.rows(), (to, row) -> Binary.writeList(to, row, Binary::writeText));
    }

    public static Progress readProgress(DataInput in) throws IOException {
        return new Progress(Binary.readText(in), Binary.readList(in, from -> Binary.readList(from, Binary::readText)));
    }

    public static void writeNumbers(DataOutput out, int size, IntToLongFunction numbers) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(size * Long.BYTES);
        for (int i = 0; i < size; i++) {
            bytes.putLong(numbers.applyAsLong(i));
        }
        out.write(bytes.array());
    }

    public static HeaderValues readNumbers(DataInput in, int size) throws IOException {
        long[] numbers = new long[size];
        readBuffer(in, size * Long.BYTES).asLongBuffer().get(numbers);
        return HeaderValues.ofNumbers(numbers);
    }

    private static void writeHeader(DataOutput out, HeaderValues header, int size) throws IOException {
        if (header.isNumeric()) {
            out.writeByte(NUMBERS);
            writeNumbers(out, size, header::number);
            return;
        }
        if (header.isSparse()) {
            int[] events = IntStream.iterate(header.nextCandidate(0), i -> i < size, i -> header.nextCandidate(i + 1))
                    .toArray();
            out.writeByte(SPARSE);
            out.writeInt(events.length);
            for (int event : events) {
                out.writeInt(event);
                Binary.writeText(out, requireNonNull(header.text(event)));
            }
            return;
        }
        out.writeByte(header.isShared() ? SHARED : TEXTS);
        for (int i = 0; i < (header.isShared() ? 1 : size); i++) {
            String text = header.text(i);
            out.writeBoolean(text != null);
            if (text != null) {
                Binary.writeText(out, text);
            }
        }
    }

    private static HeaderValues readHeader(DataInput in, int size) throws IOException {
        int kind = in.readByte();
        if (kind == NUMBERS) {
            return readNumbers(in, size);
        }
        if (kind == SHARED) {
            return in.readBoolean() ? HeaderValues.of(Binary.readText(in)) : HeaderValues.ABSENT;
        }
        if (kind == SPARSE) {
            int[] events = new int[in.readInt()];
            String[] values = new String[events.length];
            for (int i = 0; i < events.length; i++) {
                events[i] = in.readInt();
                values[i] = Binary.readText(in);
            }
            return HeaderValues.ofSparse(events, values);
        }
        @Nullable String[] texts = new String[size];
        for (int i = 0; i < size; i++) {
            texts[i] = in.readBoolean() ? Binary.readText(in) : null;
        }
        return HeaderValues.ofTexts(texts);
    }

    private static ByteBuffer readBuffer(DataInput in, int length) throws IOException {
        byte[] bytes = new byte[length];
        in.readFully(bytes);
        return ByteBuffer.wrap(bytes);
    }
}
