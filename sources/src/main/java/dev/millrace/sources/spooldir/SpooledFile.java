package dev.millrace.sources.spooldir;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.Batch;
import dev.millrace.api.Context;
import dev.millrace.api.HeaderValues;
import dev.millrace.api.Metric;
import dev.millrace.api.Position;
import dev.millrace.api.Span;
import dev.millrace.api.source.SourceContext;
import dev.millrace.sources.files.FileStat;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One file of the spool and its stream, from when it is first seen until it is finished. Closing it only ends a pass. */
final class SpooledFile implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(SpooledFile.class);

    private record Pass(FileChannel channel, Deserializer.Events events) {}

    private final SpoolSource settings;
    private final SourceContext context;
    private final String stream;
    private final long begin;

    /** The stream's offset, which is the number of events that have been put. */
    private long put;

    /** The checkpoint's file attributes fix the size that the current or the next pass reads up to. */
    private Checkpoint checkpoint;

    private Checkpoint.Offset nextPass;
    private @Nullable Pass pass;
    private long eventsRead;
    private boolean isRead;
    private boolean hasTail;
    private boolean hasGrown;
    private FileStat seen;
    private long seenSince;

    /** A file that is new to the source. */
    SpooledFile(SpoolSource settings, SourceContext context, Checkpoint from) {
        this(
                settings,
                context,
                new Position(Long.toHexString(ThreadLocalRandom.current().nextLong()), 0, 0, ""),
                from);
    }

    /** A file that an earlier run began. */
    SpooledFile(SpoolSource settings, SourceContext context, Position position, Checkpoint checkpoint) {
        this.settings = settings;
        this.context = context;
        this.checkpoint = checkpoint;
        stream = position.stream();
        begin = position.begin();
        put = position.offset();
        nextPass = checkpoint.replayFrom();
        seen = checkpoint.file();
        seenSince = context.clock().millis();
    }

    /** Returns the file's attributes at the last scan. */
    FileStat seen() {
        return seen;
    }

    boolean continuesIn(FileStat now) throws IOException {
        return checkpoint.continuesIn(now);
    }

    /** Records the file's attributes from a new scan. The file may have been renamed. */
    void observe(FileStat now) {
        if (!now.hasSameSizeAndTime(seen)) {
            seenSince = context.clock().millis();
            hasGrown = true;
        }
        seen = now;
    }

    /** Returns the latest time at which the file can have changed. */
    long changedAt(boolean trustFileTime) {
        return trustFileTime ? Math.min(seenSince, seen.modified()) : seenSince;
    }

    long bytesRead() {
        return isRead && !hasTail ? checkpoint.file().size() : checkpoint.bytesRead();
    }

    boolean hasGrown() {
        return hasGrown;
    }

    /** Whether a pass has come to the end of the file as it was last seen. */
    boolean isRead() {
        return isRead && seen.hasSameSizeAndTime(checkpoint.file());
    }

    /** Whether the last pass has held back a line without a line feed. */
    boolean hasTail() {
        return hasTail;
    }

    boolean isOpen() {
        return pass != null;
    }

    boolean isDelivered() {
        return put == begin || context.deliveredOffset(stream) >= put;
    }

    private boolean isSafe() {
        return put == begin || context.safeOffset(stream) >= put;
    }

    /**
     * Prepares a pass over the file as it was last seen.
     *
     * @return false if it must wait. A tail that was given can be given again only by a pass that ends where that one did,
     *     so the file is not read further until the tail is safe.
     */
    boolean planPass() throws IOException {
        if (checkpoint.tailEmitted() && isRead && !isSafe()) {
            return false;
        }
        if (!checkpoint.tailEmitted() || isRead) {
            checkpoint = checkpoint.resumeIn(seen, checkpoint.tailEmitted() ? nextPass : checkpoint.replayFrom());
        }
        isRead = false;
        close();
        return true;
    }

    /**
     * Puts the next whole events, and returns false at the end of the pass.
     *
     * @throws NoSuchFileException if the name no longer leads to the file
     */
    boolean readSome() throws IOException {
        if (isRead) {
            return false;
        }
        Pass open = pass != null ? pass : beginPass();
        List<Batch> batches = open.events().next();
        if (batches != null) {
            // Events that depend on where the file ends can be given again only by a pass that ends there, like a tail.
            put(
                    open,
                    batches,
                    checkpoint.tailEmitted() || settings.deserializer().needsCompleteFile());
            return true;
        }
        isRead = true;
        hasTail = open.events().hasTail();
        nextPass = new Checkpoint.Offset(eventsRead, open.events().position());
        if (hasTail && checkpoint.tailEmitted()) {
            putTail();
        } else if (!hasTail) {
            close();
        }
        return false;
    }

    private Pass beginPass() throws IOException {
        FileChannel channel = seen.openOrThrow();
        try {
            FileContent content = new FileContent(channel, checkpoint.file().size());
            pass = new Pass(channel, settings.deserializer().open(seen.path(), content, nextPass.position(), context));
        } finally {
            if (pass == null) {
                channel.close();
            }
        }
        eventsRead = nextPass.event();
        hasTail = false;
        return pass;
    }

    /** Puts the line that an open pass has held back. */
    void putTail() throws IOException {
        Pass open = requireNonNull(pass);
        put(open, open.events().tail(), true);
        nextPass = new Checkpoint.Offset(eventsRead, open.events().position());
        hasTail = false;
        close();
    }

    private void put(Pass open, List<Batch> batches, boolean tailEmitted) throws IOException {
        long bytesRead = Math.max(checkpoint.bytesRead(), open.events().bytesRead());
        long checksum = Checkpoint.checksum(open.channel(), bytesRead);
        checkpoint = new Checkpoint(checkpoint.file(), bytesRead, checksum, tailEmitted, checkpoint.replayFrom());
        for (Batch batch : batches) {
            long first = eventsRead;
            eventsRead += batch.size();
            if (eventsRead > put) {
                Batch fresh = settings.withHeaders(batch.slice((int) (put - first), batch.size()), seen.path());
                Span span = new Span(stream, begin, put, eventsRead, checkpoint.note(), Span.Kind.RETAINED);
                context.put(fresh.at(
                        span,
                        HeaderValues.ofNumbers(LongStream.range(put, eventsRead).toArray())));
                put = eventsRead;
            }
        }
    }

    /** Returns the checkpoint from which a new stream would continue if the file grew after it is finished. */
    Checkpoint end() {
        return checkpoint.resumeIn(seen, new Checkpoint.Offset(0, nextPass.position()));
    }

    /**
     * Gives up a file that was deleted, moved away or overwritten. A buffered last line is put, and unread bytes are
     * reported as lost.
     */
    void abandon() throws IOException {
        long size = seen.size();
        if (pass != null) {
            size = Math.max(size, pass.channel().size());
            // A tail of no bytes is an empty file, which need not become an event now that it is gone.
            if (hasTail && size > 0 && size == checkpoint.file().size()) {
                putTail();
            }
            close();
        }
        reportLoss(context, seen.path(), size - checkpoint.bytesRead(), "it was deleted, moved away or written over");
    }

    static void reportLoss(Context context, Path file, long bytes, String why) {
        if (bytes > 0) {
            LOG.error("Source {} could not read {} bytes of {}: {}", context.name(), bytes, file, why);
            context.counter(Metric.LOST_FILES).inc();
            context.counter(Metric.LOST_BYTES).inc(bytes);
        }
    }

    /** Lets the channels forget the stream. */
    void retire() throws IOException {
        context.put(lastMarker(stream, put));
    }

    static Batch lastMarker(String stream, long offset) {
        return Batch.marker(new Span(stream, 0, offset, offset, "", Span.Kind.LAST));
    }

    @Override
    public void close() throws IOException {
        if (pass != null) {
            try (FileChannel channel = pass.channel();
                    Deserializer.Events events = pass.events()) {
                pass = null;
            }
        }
    }
}
