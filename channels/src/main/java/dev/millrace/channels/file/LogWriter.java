package dev.millrace.channels.file;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.Batch;
import dev.millrace.api.Span;
import dev.millrace.channels.Encoding;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Appends records to the newest segment, and begins and deletes segments. Only the channel's own thread uses it. */
final class LogWriter implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(LogWriter.class);

    /** Bounds the time that recovery takes when records are tiny. */
    private static final int MAX_RECORDS = 50_000;

    /** A record, with its events if it has any. */
    record Entry(LogRecord record, @Nullable Batch events) {}

    private record Active(Segment segment, SegmentFraming.Appender appender) {}

    private final LogFolder folder;
    private final long segmentSize;
    private long nextSegment;
    private @Nullable Active active;
    private long bytes;
    private int records;

    LogWriter(LogFolder folder, long segmentSize, long nextSegment) {
        this.folder = folder;
        this.segmentSize = segmentSize;
        this.nextSegment = nextSegment;
    }

    boolean needsSegment() {
        return active == null || bytes >= segmentSize || records >= MAX_RECORDS;
    }

    long bytesInSegment() {
        return active == null ? 0 : bytes;
    }

    /** Begins a segment with a header that has the number of the last record. The state must not change meanwhile. */
    Segment begin(LogState state) throws IOException {
        close();
        Segment segment = folder.newSegment(nextSegment++, state.nextEvent());
        try {
            active = new Active(segment, folder.framing().create(segment.folder()));
            bytes = 0;
            records = 0;
            append(state.sequence() - 1, List.of(new Entry(new LogRecord.Header(state), null)));
            checkpoint(state);
            return segment;
        } catch (IOException e) {
            abandon();
            folder.framing().delete(segment.folder());
            throw e;
        }
    }

    /** Writes and forces records, numbered on from the last forced one. After a failure, {@link #abandon}. */
    void append(long forced, List<Entry> entries) throws IOException {
        Active open = requireNonNull(active);
        long sequence = forced;
        for (Entry entry : entries) {
            bytes += Frame.append(open.appender(), open.segment().salt(), ++sequence, forced, encode(entry));
            records++;
        }
        open.appender().force();
    }

    private static List<ByteBuffer> encode(Entry entry) throws IOException {
        ByteArrayOutputStream head = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(head);
        entry.record().write(out);
        Batch events = entry.events();
        if (events == null) {
            return List.of(ByteBuffer.wrap(head.toByteArray()));
        }
        Encoding.writeOutline(out, events);
        Span span = events.span();
        return List.of(
                ByteBuffer.wrap(head.toByteArray()),
                ByteBuffer.wrap(events.data(), events.start(0), events.bytes()),
                span == null ? ByteBuffer.allocate(0) : StoredOffsets.encode(events, span));
    }

    void checkpoint(LogState state) throws IOException {
        if (active != null) {
            new Checkpoint(active.segment().number(), state).write(folder.path());
        }
    }

    /** Gives the segment up: what a failed write left in it is cut off by the next segment's name and header. */
    void abandon() {
        try {
            close();
        } catch (IOException e) {
            LOG.debug("A segment that failed did not close cleanly", e);
        }
    }

    @Override
    public void close() throws IOException {
        Active closing = active;
        active = null;
        if (closing != null) {
            closing.appender().close();
        }
    }
}
