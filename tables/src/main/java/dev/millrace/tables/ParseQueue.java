package dev.millrace.tables;

import dev.millrace.api.Batch;
import dev.millrace.api.Context;
import dev.millrace.storage.Workers;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Future;

/**
 * Parses batches in slices, on all cores, and hands the results on in order. Only the thread that adds the batches takes the
 * results, and it does so while later slices are being parsed.
 *
 * @param <T> what becomes of a slice
 */
public final class ParseQueue<T> {
    private static final int SLICE_BYTES = 512 << 10;

    /** Slices are handed on once this many bytes of events wait, so that each partition gets more than a few rows at a time. */
    private static final int ENCODE_BYTES = 2 << 20;

    /** Parses a slice, on any thread. */
    public interface Parse<T> {
        T apply(Batch slice) throws IOException;
    }

    /** Takes the results of some slices. */
    public interface Receiver<T> {
        /** Takes the next one, with the batch that it is part of. */
        void route(T slice, Batch whole) throws IOException;

        /** Follows the last one for now. */
        void encode() throws IOException;
    }

    private record Parsing<T>(Future<T> slice, int bytes, Batch whole) {}

    private final Context context;
    private final Receiver<T> receiver;
    private final Deque<Parsing<T>> parsing = new ArrayDeque<>();
    private long bytes;

    public ParseQueue(Context context, Receiver<T> receiver) {
        this.context = context;
        this.receiver = receiver;
    }

    public void add(Batch events, Parse<T> parse) throws IOException {
        int count = Math.max(1, Math.min(events.size(), events.bytes() / SLICE_BYTES));
        for (long index = 0; index < count; index++) {
            Batch part =
                    events.slice((int) (events.size() * index / count), (int) (events.size() * (index + 1) / count));
            parsing.add(new Parsing<>(Workers.submit(() -> parse.apply(part)), part.bytes(), events));
            bytes += part.bytes();
            long lookAhead = Math.min((long) Workers.CORES * SLICE_BYTES, context.memoryShare() / 8);
            if (bytes >= lookAhead + Math.min(ENCODE_BYTES, context.memoryShare() / 8)) {
                handOnAllBut(lookAhead);
            }
        }
    }

    /** Hands on every slice. */
    public void drain() throws IOException {
        if (!parsing.isEmpty()) {
            handOnAllBut(-1);
        }
    }

    private void handOnAllBut(long left) throws IOException {
        while (!parsing.isEmpty() && bytes > left) {
            Parsing<T> oldest = parsing.removeFirst();
            bytes -= oldest.bytes();
            receiver.route(Workers.finish(oldest.slice()), oldest.whole());
        }
        receiver.encode();
    }
}
