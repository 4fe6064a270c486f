package dev.millrace.channels.file;

import dev.millrace.storage.LocalFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * The segments and the state that a channel's folder holds after a stop or a crash. Recovery changes no record, so it can
 * itself be interrupted and run again.
 *
 * @param segments oldest first
 * @param nextSegment a number that no segment has had
 */
record Recovery(List<Segment> segments, LogState state, long nextSegment) {
    private static final byte[] EMPTY_PAGE = new byte[4096];

    private record Replayed(long sequence, LogRecord record) {}

    /** Recovers a folder that the caller has locked, and describes each segment that cannot be read to {@code damage}. */
    static Recovery of(LogFolder folder, Consumer<String> damage) throws IOException {
        List<Segment> segments = folder.segments();
        for (Segment segment : segments) {
            folder.framing().takeOver(segment.folder());
        }
        Optional<Checkpoint> checkpoint = Checkpoint.read(folder.path());
        long checkpointed = checkpoint.map(Checkpoint::segment).orElse(-1L);
        LogState state = checkpoint.map(Checkpoint::state).orElseGet(LogState::new);
        if (folder.all().size() > 1
                && checkpoint.isPresent()
                && segments.stream().noneMatch(segment -> segment.number() >= checkpointed)) {
            damage.accept("its newest segment is missing; any events that it got since the last checkpoint are lost");
        }

        // Walks back to the newest snapshot, which is the checkpoint or the header of a segment created after it. Only
        // the last segment is read, unless its header is lost.
        List<Replayed> replay = new ArrayList<>();
        for (int i = segments.size() - 1; i >= 0 && segments.get(i).number() >= checkpointed; i--) {
            Segment segment = segments.get(i);
            List<Replayed> records = read(segment, segment.number() == checkpointed ? state.sequence() : 0, damage);
            if (i + 1 < segments.size()) {
                records = beforeEvent(segments.get(i + 1).firstEvent(), records);
            }
            if (!records.isEmpty()) {
                rewriteAndForce(segment);
            }
            replay.addAll(0, records);
            if (segment.number() > checkpointed
                    && !records.isEmpty()
                    && records.get(0).record() instanceof LogRecord.Header header) {
                state = header.state();
                break;
            }
        }
        for (Replayed next : replay) {
            state.apply(next.sequence(), next.record());
        }
        if (segments.isEmpty()) {
            return new Recovery(segments, state, checkpointed + 1);
        }
        Segment last = segments.get(segments.size() - 1);
        state.skipTo(last.firstEvent());
        return new Recovery(segments, state, Math.max(checkpointed, last.number()) + 1);
    }

    /**
     * Reads the records that follow a sequence number, up to a torn write. A gap in the sequence numbers is damage if a
     * later record shows that the missing one had been forced, and reading goes on past it. Any other gap is a torn write.
     * The records after it are dropped, since they could advance a source's position past the events that are missing.
     */
    private static List<Replayed> read(Segment segment, long after, Consumer<String> damage) throws IOException {
        List<Replayed> records = new ArrayList<>();
        long lastForced = after;
        boolean anyRecord = false;
        try (SegmentReader reader = new SegmentReader(segment)) {
            for (SegmentReader.RawRecord raw; (raw = reader.next()) != null; ) {
                anyRecord = true;
                lastForced = Math.max(lastForced, raw.lastForced());
                if (raw.sequence() > after) {
                    records.add(new Replayed(raw.sequence(), LogRecord.read(raw.open())));
                }
            }
        }
        if (!anyRecord && after > 0) {
            damage.accept("nothing can be read of " + segment.file()
                    + "; any events that it got since the last checkpoint are lost");
        }
        long previous = after;
        for (int i = 0; i < records.size(); i++) {
            long sequence = records.get(i).sequence();
            if (previous > 0 && sequence > previous + 1 && sequence - 1 > lastForced) {
                return records.subList(0, i);
            }
            previous = sequence;
        }
        return records;
    }

    /** Drops the remains of a failed write, whose event numbers the next segment has taken over. */
    private static List<Replayed> beforeEvent(long number, List<Replayed> records) {
        return records.stream()
                .takeWhile(next ->
                        !(next.record() instanceof LogRecord.Events events && events.first() + events.count() > number))
                .toList();
    }

    /**
     * Makes replayed records survive a power cut, since they count from now on. Their force may never have come, or may have
     * failed. After a failed force Linux keeps the pages readable but never writes them, so they are written again first.
     */
    private static void rewriteAndForce(Segment segment) throws IOException {
        try (FileChannel file = FileChannel.open(segment.file(), StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            byte[] page = new byte[EMPTY_PAGE.length];
            for (long at = 0, size = file.size(); at < size; at += page.length) {
                int length = LocalFiles.read(file, page, page.length, at);
                // An empty page may be a hole, and writing it would take disk space.
                if (!Arrays.equals(page, EMPTY_PAGE)) {
                    for (ByteBuffer left = ByteBuffer.wrap(page, 0, length); left.hasRemaining(); ) {
                        file.write(left, at + left.position());
                    }
                }
            }
            file.force(false);
        }
        LocalFiles.syncFolder(segment.folder());
    }
}
