package dev.millrace.sources.taildir;

import dev.millrace.api.Deadline;
import dev.millrace.api.Failures;
import dev.millrace.api.Metric;
import dev.millrace.api.Position;
import dev.millrace.api.source.SourceContext;
import dev.millrace.api.source.SourceReader;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads the tailed files in turns, schedules the scans between the reads, and keeps Flume's position file current. */
final class TaildirReader implements SourceReader {
    private static final Logger LOG = LoggerFactory.getLogger(TaildirReader.class);

    /** The pause after a scan is this multiple of its duration, which bounds the CPU that scanning takes. */
    private static final int SCAN_SHARE = 20;

    private static final Duration MAX_SCAN_PAUSE = Duration.ofMillis(700);

    /** The least time between scans while there is text to read or a channel is full. */
    private static final Duration MIN_BUSY_PAUSE = Duration.ofMillis(100);

    /** How many of the waiting streams hold event time back. They are the oldest, so the others add little. */
    private static final int MAX_EXPECTED = 64;

    private static final Duration LAST_READS = Duration.ofSeconds(2);

    private final TaildirSource settings;
    private final SourceContext context;
    private final Tracker tracker;
    private final Logs logs;
    private final Deque<EventReader> turns = new ArrayDeque<>();
    private @Nullable EventReader active;

    /** The size of the active file when its turn began. A file that grows faster than it is read must not keep the turn. */
    private long turnEnd;

    private long turnEvents;
    private Deadline nextScan = Deadline.in(Duration.ZERO);
    private Deadline nextBusyScan = Deadline.in(Duration.ZERO);

    /** Whether a scan has run since the channels were last told of the findings. */
    private boolean isDirty;

    /** Whether a scan has run since the queue of turns was last filled. */
    private boolean isFresh;

    private boolean hasScanned;
    private boolean isStopped;
    private Deadline nextPositions;
    private Map<Long, PositionFile.Entry> written = Map.of();
    private boolean positionsFailed;

    TaildirReader(TaildirSource settings, SourceContext context) throws IOException {
        this.settings = settings;
        this.context = context;
        tracker = new Tracker(settings, context, false);
        logs = tracker.logs();
        nextPositions = Deadline.in(settings.positionInterval());
        for (FileGroup group : settings.groups()) {
            context.announce("Source %s follows the files named %s in %s; append lines to one to feed it"
                    .formatted(context.name(), group.names(), group.folder()));
        }
    }

    @Override
    public boolean poll() throws IOException {
        report();
        boolean scans = turns.isEmpty() ? nextScan.hasPassed() : nextBusyScan.hasPassed();
        if (scans) {
            scan();
        }
        if (isDirty) {
            tracker.checkpoint();
            isDirty = false;
        }
        if (turns.isEmpty() && isFresh) {
            turns.addAll(tracker.unread());
            isFresh = false;
        }
        if (turns.isEmpty()) {
            if (scans && !tracker.isPending()) {
                context.caughtUp();
            }
            return false;
        }
        turns.stream().limit(MAX_EXPECTED).forEach(turn -> context.expect(turn.file().position().stream()));
        return read(turns.getFirst());
    }

    private void scan() throws IOException {
        long began = System.nanoTime();
        tracker.scan();
        if (!hasScanned) {
            tracker.groupsWithoutFiles()
                    .forEach(reason -> context.announce("Source " + context.name() + " waits, since " + reason));
            hasScanned = true;
        }
        context.setGauge(Metric.LAG_BYTES, tracker.lag());
        Duration pause = Duration.ofNanos((System.nanoTime() - began) * SCAN_SHARE);
        nextScan = Deadline.in(Collections.min(List.of(pause, MAX_SCAN_PAUSE)));
        nextBusyScan = Deadline.in(Collections.max(List.of(pause, MIN_BUSY_PAUSE)));
        isDirty = true;
        isFresh = true;
        turns.removeIf(turn -> !logs.generations().contains(turn.file()));
    }

    private boolean read(EventReader reader) throws IOException {
        Generation file = reader.file();
        if (!reader.equals(active)) {
            active = reader;
            turnEnd = file.size();
            turnEvents = 0;
            logs.beginTurn(file);
        }
        long before = reader.events();
        EventReader.Result result = reader.read();
        turnEvents += reader.events() - before;
        if (file.isDirty()) {
            file.checkpoint();
        }
        // An archive keeps its turn, since it would have to be decompressed from its start again.
        boolean isCutShort =
                (turnEvents >= settings.maxTurn() || file.position().offset() >= turnEnd) && !file.isArchived();
        if (result != EventReader.Result.MORE || isCutShort) {
            turns.removeFirst();
            logs.endTurn(file);
            active = null;
            if (result != EventReader.Result.CAUGHT_UP) {
                // The later generations of this log must wait for the rest of this one.
                turns.removeIf(
                        later -> later.file().names().log().equals(file.names().log()));
            }
        }
        if (result == EventReader.Result.MORE) {
            nextScan = Deadline.in(Duration.ZERO);
        } else if (result == EventReader.Result.DISPLACED) {
            file.invalidate();
        }
        return result != EventReader.Result.DISPLACED;
    }

    /** Keeps following the logs, so that files which are rotated away meanwhile are open and can still be read. */
    @Override
    public void hold() throws IOException {
        if (!isStopped && nextBusyScan.hasPassed()) {
            scan();
        }
        report();
    }

    private void report() {
        if (nextPositions.hasPassed()) {
            writePositions();
            nextPositions = Deadline.in(settings.positionInterval());
        }
    }

    /** Reads the files that were deleted or moved away, since no later start may find them. */
    @Override
    public void stop() throws IOException {
        isStopped = true;
        tracker.scan();
        tracker.checkpoint();
        Deadline deadline = Deadline.in(LAST_READS);
        for (EventReader reader : tracker.unread()) {
            boolean more = reader.file().misses() > 0;
            while (more && !deadline.hasPassed()) {
                more = reader.read() == EventReader.Result.MORE;
            }
        }
        // The next start counts the loss if it finds no copy, and needs the latest sizes for that.
        for (Generation generation : logs.generations()) {
            if (generation.unread() > 0) {
                generation.checkpoint();
            }
        }
    }

    @Override
    public void close() throws IOException {
        try (tracker) {
            writePositions();
        }
    }

    /** Writes the delivered offsets to Flume's position file. A failure is only logged, since the channels hold the authoritative positions. */
    private void writePositions() {
        if (tracker.needsPositionFile()) {
            return;
        }
        Map<Long, PositionFile.Entry> positions = new LinkedHashMap<>(tracker.waiting());
        Map<Generation, Long> delivered = new LinkedHashMap<>();
        for (Generation file : logs.generations()) {
            long offset = file.position().deliveredOffset(context);
            delivered.put(file, offset);
            // A later generation with the same inode replaces the entry.
            positions.put(
                    file.inode(), new PositionFile.Entry(offset, file.path().toString()));
        }
        try {
            if (!positions.equals(written)) {
                List<Position> backup = new ArrayList<>();
                delivered.forEach((file, offset) ->
                        backup.add(new Position(file.position().stream(), offset, offset, file.note())));
                PositionBackup.write(settings.positionFile(), positions, backup);
                written = positions;
            }
        } catch (IOException e) {
            if (!positionsFailed) {
                LOG.warn(
                        "Source {} goes on without its position file {}, which it cannot write: {}. Set positionFile to a path that this user may write",
                        context.name(),
                        settings.positionFile(),
                        Failures.describe(e));
            }
        }
        positionsFailed = !positions.equals(written);
    }
}
