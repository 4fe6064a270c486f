package dev.millrace.sinks.files;

import dev.millrace.api.Batch;
import dev.millrace.api.Context;
import dev.millrace.api.sink.Serializer;
import dev.millrace.storage.NewFile;
import dev.millrace.storage.Store;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HexFormat;

/** One file, from its creation under a hidden name until it has its final name. */
final class OutputFile {
    /** Small, since thousands of files may be open. A long run of lines passes it by. */
    private static final int BUFFER = 16 << 10;

    private final Layout.Bucket bucket;
    private final String hidden;
    private final NewFile file;
    private final OutputStream buffer;
    private final Serializer.Encoder encoder;
    private final long opened;
    private FileName name;
    private String inUse;
    private String current;
    private long lastWrite;
    private long events;
    private long bodyBytes;
    private boolean unsynced;
    private boolean closed;

    OutputFile(Layout.Bucket bucket, String hidden, NewFile file, Serializer serializer, Layout layout, Context context)
            throws IOException {
        this.bucket = bucket;
        this.hidden = hidden;
        this.current = hidden;
        this.file = file;
        this.buffer = new BufferedOutputStream(file, BUFFER);
        this.encoder = serializer.open(buffer, context);
        this.opened = context.clock().millis();
        this.name = layout.nextName(bucket);
        this.inUse = layout.inUseName(name);
    }

    /** Writes events from {@code from} on, until {@code to} or until the file is full, and says where it stopped. */
    int write(Batch batch, int from, int to, RollPolicy policy, long now) throws IOException {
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
        encoder.write(batch, from, end);
        events += end - from;
        bodyBytes += bodyBytes(batch, from, end);
        lastWrite = now;
        unsynced = true;
        return end;
    }

    private static int bodyBytes(Batch batch, int from, int to) {
        return batch.start(to) - batch.start(from) - (to - from);
    }

    boolean isFull(RollPolicy policy) {
        return policy.isFull(events, bodyBytes);
    }

    long dueAt(RollPolicy policy) {
        return policy.dueAt(opened, lastWrite);
    }

    void sync() throws IOException {
        if (unsynced) {
            encoder.cut();
            buffer.flush();
            file.sync();
            unsynced = false;
        }
    }

    void close() throws IOException {
        encoder.finish();
        buffer.flush();
        file.close();
        unsynced = false;
        closed = true;
    }

    boolean isClosed() {
        return closed;
    }

    void abandon() throws IOException {
        file.abandon();
    }

    /** Gives the file its in-use name or, once it is closed, its final name. False if that name is taken. */
    boolean reveal(Store store) throws IOException {
        if (closed && file.length() == 0) {
            // The serializer wrote nothing for its events.
            store.delete(bucket.folder() + "/" + current);
            return true;
        }
        String wanted = closed ? name.toString() : inUse;
        if (!current.equals(wanted) && !store.rename(bucket.folder() + "/" + current, bucket.folder() + "/" + wanted)) {
            return false;
        }
        current = wanted;
        return true;
    }

    /** Picks the next name to try. It must be in the stored progress before it is tried. */
    void pickAnotherName(Layout layout) {
        name = layout.nextName(bucket);
        if (current.equals(hidden)) {
            inUse = layout.inUseName(name);
        }
    }

    /** Valid while all that was written is synced. */
    FileProgress.Committed describe() {
        return new FileProgress.Committed(
                bucket.folder(),
                hidden,
                inUse,
                name,
                file.identity(),
                file.length(),
                closed ? "" : HexFormat.of().formatHex(encoder.trailer()));
    }
}
