package dev.millrace.channels.file;

import dev.millrace.storage.LocalFiles;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * What a channel's folder holds after a stop or a crash. Finding it out changes no record.
 *
 * @param nextSegment a number that no segment has had
 */
record Recovery(List<Segment> segments, LogState state, long nextSegment) {
    private record Replayed(long sequence, LogRecord record) {}

    static Recovery of(LogFolder folder, Consumer<String> damage) throws IOException {
        List<Segment> segments = folder.segments();
        for (Segment segment : segments) {
            folder.framing().takeOver(segment.folder());
        }
        Optional<Checkpoint> checkpoint = Checkpoint.read(folder.path());
        long checkpointed = checkpoint.map(Checkpoint::segment).orElse(-1L);
        LogState state = checkpoint.map(Checkpoint::state).orElseGet(LogState::new);

        // Back to the newest segment whose starting state is known, which is the last unless its header is lost.
        Deque<List<Replayed>> tails = new ArrayDeque<>();
        for (int i = segments.size() - 1; i >= 0 && segments.get(i).number() >= checkpointed; i--) {
            Segment segment = segments.get(i);
            List<Replayed> records = read(segment, segment.number() == checkpointed ? state.sequence() : 0, damage);
            tails.addFirst(records);
            if (segment.number() > checkpointed
                    && !records.isEmpty()
                    && records.get(0).record() instanceof LogRecord.Header header) {
                state = header.state();
                break;
            }
        }
        for (List<Replayed> records : tails) {
            for (Replayed next : records) {
                state.apply(next.sequence(), next.record());
            }
        }
        if (segments.isEmpty()) {
            return new Recovery(segments, state, checkpointed + 1);
        }
        Segment last = segments.get(segments.size() - 1);
        state.skipTo(last.firstEvent());
        force(last);
        return new Recovery(segments, state, Math.max(checkpointed, last.number()) + 1);
    }

    /**
     * The records after a sequence number, up to a torn tail. A hole is damage if a later record shows that the missing
     * one had been forced. Else it is a tear, and what follows it must not count: it could move a source's position past
     * the events that were lost.
     */
    private static List<Replayed> read(Segment segment, long after, Consumer<String> damage) throws IOException {
        List<Replayed> records = new ArrayList<>();
        long forced = after;
        boolean anyRecord = false;
        try (SegmentReader reader = new SegmentReader(segment)) {
            for (SegmentReader.Stored stored; (stored = reader.next()) != null; ) {
                anyRecord = true;
                forced = Math.max(forced, stored.forced());
                if (stored.sequence() > after) {
                    records.add(new Replayed(stored.sequence(), LogRecord.read(stored.open())));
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
            if (previous > 0 && sequence > previous + 1 && sequence - 1 > forced) {
                return records.subList(0, i);
            }
            previous = sequence;
        }
        return records;
    }

    /** Records that were found count as committed, so they must outlast a power cut from now on. */
    private static void force(Segment segment) throws IOException {
        if (Files.exists(segment.file())) {
            try (FileChannel file = FileChannel.open(segment.file(), StandardOpenOption.WRITE)) {
                file.force(false);
            }
            LocalFiles.syncFolder(segment.folder());
        }
    }
}
