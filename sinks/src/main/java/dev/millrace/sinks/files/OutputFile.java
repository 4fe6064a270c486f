package dev.millrace.sinks.files;

import dev.millrace.api.Batch;
import dev.millrace.api.Context;
import dev.millrace.api.sink.Serializer;
import java.io.IOException;

/** An open file of serialized events, with the counts and times that its {@link RollPolicy} needs. */
final class OutputFile {
    private final SinkFiles.OpenFile file;
    private final Serializer.Encoder encoder;
    private final long opened;
    private long lastWrite;
    private long events;
    private long bodyBytes;
    private boolean unsynced;

    OutputFile(SinkFiles.OpenFile file, Serializer serializer, Context context) throws IOException {
        this.file = file;
        this.encoder = serializer.open(file.out(), context);
        this.opened = context.clock().millis();
    }

    /** Writes events from {@code from} on, until {@code to} or until the file is full, and says where it stopped. */
    int write(Batch batch, int from, int to, RollPolicy policy, long now) throws IOException {
        // A binary search finds the first event that fills the file.
        int low = from + 1;
        int end = to;
        while (low < end) {
            int middle = (low + end) >>> 1;
            if (policy.isFull(events + middle - from, bodyBytes + bodyBytes(batch, from, middle))) {
                end = middle;
            } else {
                low = middle + 1;
            }
        }
        writeAll(batch, from, end, now);
        return end;
    }

    void writeAll(Batch batch, int from, int to, long now) throws IOException {
        encoder.write(batch, from, to);
        events += to - from;
        bodyBytes += bodyBytes(batch, from, to);
        lastWrite = now;
        unsynced = true;
    }

    /** The bytes of some bodies, without the line feed that follows each in the batch. */
    private static int bodyBytes(Batch batch, int from, int to) {
        return batch.start(to) - batch.start(from) - (to - from);
    }

    boolean isFull(RollPolicy policy) {
        return policy.isFull(events, bodyBytes);
    }

    long dueAt(RollPolicy policy) {
        return policy.dueAt(opened, lastWrite);
    }

    /** Writes out the buffered events, which must come before {@link #sync}. */
    void flush(boolean beginsSync) throws IOException {
        if (unsynced) {
            encoder.flush();
            if (beginsSync) {
                file.growing().orElseThrow().beginSync();
            }
        }
    }

    void sync() throws IOException {
        if (unsynced) {
            file.growing().orElseThrow().sync(encoder.trailer());
            unsynced = false;
        }
    }

    void close() throws IOException {
        encoder.finish();
        file.out().close();
    }
}
