package dev.millrace.sources.taildir;

import dev.millrace.api.Deadline;
import dev.millrace.api.Failures;
import dev.millrace.api.source.SourceContext;
import dev.millrace.api.source.SourceReader;
import dev.millrace.sources.files.Sighting;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives the tailed files their turns, and keeps Flume's position file current. */
final class TaildirReader implements SourceReader {
    private static final Logger LOG = LoggerFactory.getLogger(TaildirReader.class);

    /** Scanning takes at most about this part of an idle core, however many files there are. */
    private static final int SCAN_SHARE = 20;

    private static final Duration MAX_SCAN_PAUSE = Duration.ofMillis(700);
    private static final Duration LAST_READS = Duration.ofSeconds(2);

    private final TaildirSource settings;
    private final SourceContext context;
    private final Tracker tracker;
    private final Deque<TailedFile> turns = new ArrayDeque<>();
    private long turnEvents;
    private Deadline nextScan = Deadline.in(Duration.ZERO);
    private Deadline nextPositions;
    private PositionFile written = PositionFile.NONE;
    private boolean positionsFailed;

    TaildirReader(TaildirSource settings, SourceContext context) throws IOException {
        this.settings = settings;
        this.context = context;
        tracker = new Tracker(settings, context);
        nextPositions = Deadline.in(settings.positionInterval());
        for (FileGroup group : settings.groups()) {
            LOG.info(
                    "Source {} follows the files named {} in {}; append lines to one to feed it",
                    context.name(),
                    group.names(),
                    group.folder());
        }
    }

    @Override
    public boolean poll() throws IOException {
        hold();
        if (turns.isEmpty() && nextScan.hasPassed()) {
            long began = System.nanoTime();
            turns.addAll(tracker.scan());
            long pause = (System.nanoTime() - began) * SCAN_SHARE;
            nextScan = Deadline.in(Duration.ofNanos(Math.min(pause, MAX_SCAN_PAUSE.toNanos())));
        }
        TailedFile file = turns.peekFirst();
        if (file == null) {
            return false;
        }
        long before = file.events();
        TailedFile.Read read = file.read();
        turnEvents += file.events() - before;
        if (read != TailedFile.Read.MORE || turnEvents >= settings.maxTurn()) {
            tracker.rest(turns.removeFirst());
            turnEvents = 0;
        }
        if (read == TailedFile.Read.REPLACED) {
            // Its copy may be next in line, and only a scan can tell.
            turns.clear();
        } else if (read == TailedFile.Read.MORE) {
            nextScan = Deadline.in(Duration.ZERO);
        }
        return read != TailedFile.Read.REPLACED;
    }

    @Override
    public void hold() {
        if (nextPositions.hasPassed()) {
            writePositions();
            context.level(
                    "LagBytes",
                    tracker.files().stream().mapToLong(TailedFile::lag).sum());
            nextPositions = Deadline.in(settings.positionInterval());
        }
    }

    /** Reads the files that were deleted or moved away, since no later start will find them. */
    @Override
    public void stop() throws IOException {
        tracker.scan();
        Deadline deadline = Deadline.in(LAST_READS);
        for (TailedFile file : tracker.files()) {
            boolean more = file.isMissing();
            while (more && !deadline.hasPassed()) {
                more = file.read() == TailedFile.Read.MORE;
            }
        }
    }

    @Override
    public void close() throws IOException {
        try (tracker) {
            writePositions();
        }
    }

    /** The channels hold the positions that count, so a failure here stops nothing. */
    private void writePositions() {
        Map<Long, PositionFile.Entry> entries = new LinkedHashMap<>(tracker.waiting());
        for (TailedFile file : tracker.files()) {
            Sighting seen = file.seen();
            long safe = Math.max(file.begin(), context.safeOffset(file.stream()));
            entries.put(
                    file.inode(),
                    new PositionFile.Entry(safe, (seen == null ? file.origin() : seen.path()).toString()));
        }
        PositionFile positions = new PositionFile(entries);
        try {
            if (!positions.equals(written)) {
                PositionFile.write(settings.positionFile(), positions);
                written = positions;
            }
        } catch (IOException e) {
            if (!positionsFailed) {
                LOG.warn("Source {} cannot write its position file: {}", context.name(), Failures.describe(e));
            }
        }
        positionsFailed = !positions.equals(written);
    }
}
