package dev.millrace.channels.file;

import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Appends records to the newest segment, and creates and deletes segments. Only the journal's thread calls it. */
final class LogWriter implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(LogWriter.class);

    /** The most records in a segment. It bounds the time that recovery takes when records are tiny. */
    private static final int MAX_RECORDS = 50_000;

    private record Active(Segment segment, SegmentFraming.Appender appender) {}

    private final LogFolder folder;
    private final long segmentSize;
    private final long minimumSpace;
    private final List<Segment> segments;
    private long nextSegment;

    /** Null until the first roll, and after a failure. */
    private @Nullable Active active;

    private long bytes;
    private int records;

    LogWriter(LogFolder folder, long segmentSize, long minimumSpace, Recovery recovery) {
        this.minimumSpace = minimumSpace;
        this.folder = folder;
        this.segmentSize = segmentSize;
        this.segments = new CopyOnWriteArrayList<>(recovery.segments());
        this.nextSegment = recovery.nextSegment();
    }

    /** A live view of the segments, oldest first, over which any thread may iterate. */
    List<Segment> segments() {
        return segments;
    }

    boolean needsRoll() {
        return active == null || bytes >= segmentSize || records >= MAX_RECORDS;
    }

    long bytesInSegment() {
        return bytes;
    }

    /** Closes the active segment, and starts a new one with a snapshot of the state. */
    void roll(LogState state) throws IOException {
        close();
        Segment segment = folder.newSegment(nextSegment++, state.nextEvent(), minimumSpace);
        boolean hasHeader = false;
        try {
            active = new Active(segment, folder.framing().create(segment.folder()));
            bytes = 0;
            records = 0;
            // The header changes nothing, so it repeats the sequence number of the last record.
            append(state.sequence() - 1, List.of(new LogRecord.Header(state)));
            hasHeader = true;
            checkpoint(state);
            segments.add(segment);
        } catch (IOException e) {
            abandonSegment();
            // A checkpoint can take effect and still fail. Recovery would take the loss of its segment for damage.
            if (hasHeader
                    && Checkpoint.read(folder.path())
                            .filter(stored -> stored.segment() == segment.number())
                            .isPresent()) {
                segments.add(segment);
            } else {
                folder.framing().delete(segment.folder());
            }
            throw e;
        }
    }

    /**
     * Writes records and forces them to disk. After a failure the caller must {@link #abandonSegment}.
     *
     * @param lastForced the sequence number of the last record that is on disk; these records get the next numbers
     */
    void append(long lastForced, List<LogRecord> group) throws IOException {
        Active open = requireNonNull(active);
        long sequence = lastForced;
        for (LogRecord record : group) {
            bytes += Frame.append(open.appender(), open.segment().salt(), ++sequence, lastForced, record.encode());
            records++;
        }
        open.appender().force();
    }

    /** Deletes each segment but the newest whose events are all delivered. */
    void deleteDelivered(LogState state, Journal.Listener listener) throws IOException {
        List<Segment> delivered = IntStream.range(0, segments.size() - 1)
                .filter(i -> state.delivered().nextMissing(segments.get(i).firstEvent())
                        >= segments.get(i + 1).firstEvent())
                .mapToObj(segments::get)
                .toList();
        if (!delivered.isEmpty()) {
            checkpoint(state);
        }
        for (Segment segment : delivered) {
            segments.remove(segment);
            listener.deleting(segment);
            folder.framing().delete(segment.folder());
        }
    }

    void checkpoint(LogState state) throws IOException {
        if (active != null) {
            new Checkpoint(active.segment().number(), state).write(folder.path());
        }
    }

    /** Stops using the active segment. The next segment's name and header override what a failed write left in it. */
    void abandonSegment() {
        try {
            close();
        } catch (IOException e) {
            LOG.debug("A segment that failed did not close cleanly", e);
        }
    }

    @Override
    public void close() throws IOException {
        try (Closeable appender = active == null ? null : active.appender()) {
            active = null;
        }
    }
}
