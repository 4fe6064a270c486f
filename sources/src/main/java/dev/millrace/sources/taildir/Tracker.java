package dev.millrace.sources.taildir;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.Metric;
import dev.millrace.api.Position;
import dev.millrace.api.source.SourceContext;
import dev.millrace.sources.files.FileStat;
import dev.millrace.sources.files.UnreadablePaths;
import dev.millrace.sources.taildir.Checkpoint.Watermark;
import dev.millrace.storage.LocalFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Runs the scans that keep the generations in step with the files on disk. A scan puts nothing into the channels, so it
 * can run while one is full.
 */
final class Tracker implements Closeable {
    private static final Metric SCANS = Metric.counter("ScanCount");

    /** A listing can miss a file that is being renamed, so it takes several to call one gone. */
    private static final int MISSES_UNTIL_GONE = 3;

    /** How long a subfolder may be missing or empty, as a mount point is, before its files are forgotten. */
    private static final Duration MOUNT_TIMEOUT = Duration.ofDays(1);

    private static final Comparator<Watermark> WATERMARK_ORDER =
            Comparator.comparing(Watermark::settled).thenComparingLong(Watermark::time);

    private final TaildirSource settings;
    private final SourceContext context;
    private final LossReporter losses;
    private final UnreadablePaths unreadablePaths;
    private final Logs logs;
    private final InitialOffsets initial;
    private final Discovery discovery;
    private final FlumeProgress flume;
    private final List<Generation> ended = new ArrayList<>();

    /** The stored generations that no group matches any more. The first scan looks for them under the new paths. */
    private final List<Generation> unmatched = new ArrayList<>();

    /** The newest file time in each group's stored checkpoints. Only the first scan uses it. */
    private final Map<FileGroup, Long> stoppedAt = new HashMap<>();

    private final Set<Generation> currentAtStop = new HashSet<>();
    private Map<Path, Listing> listings = Map.of();
    private Set<Path> unreadable = Set.of();
    private long unopenedBytes;

    /**
     * Restores the generations that the channels know. If they know none, it restores those of the {@link PositionBackup}.
     *
     * @param fromStart whether new files are read from their start, whatever the position file and {@code skipToEnd} say
     */
    Tracker(TaildirSource settings, SourceContext context, boolean fromStart) throws IOException {
        this.settings = settings;
        this.context = context;
        losses = new LossReporter(context);
        unreadablePaths = new UnreadablePaths(context);
        logs = new Logs(settings, context, losses);
        List<Generation> restored = new ArrayList<>();
        List<Position> known = context.positions();
        List<Position> backup = fromStart ? List.of() : PositionBackup.read(settings.positionFile());
        Map<String, Long> delivered = backup.stream().collect(Collectors.toMap(Position::stream, Position::offset));
        for (Position kept : known.isEmpty() ? backup : known) {
            // A channel that has lost its files asks for the whole stream, but needs nothing that was delivered.
            long offset = kept.offset() == kept.begin()
                    ? Math.max(kept.begin(), delivered.getOrDefault(kept.stream(), 0L))
                    : kept.offset();
            Position position = new Position(kept.stream(), kept.begin(), offset, kept.note());
            Checkpoint stored = Checkpoint.decode(position.note());
            FileGroup group =
                    stored == null ? null : settings.groupOf(stored.names().origin());
            if (stored != null && group != null) {
                restored.add(new Generation(context, group, position, stored));
                stoppedAt.merge(
                        group, Math.max(stored.firstTime(), stored.watermark().time()), Math::max);
            } else if (stored != null && !known.isEmpty() && !settings.groups().isEmpty()) {
                unmatched.add(new Generation(context, settings.groups().get(0), position, stored));
            }
        }
        restored.sort(Comparator.comparingLong(Generation::firstTime));
        for (Generation generation : restored) {
            generation.position().raiseDelivered(delivered.getOrDefault(generation.position().stream(), 0L));
            if (known.isEmpty()) {
                generation.markDirty();
            }
            logs.add(generation);
        }
        logs.all().forEach(log -> currentAtStop.add(log.newest()));
        initial = new InitialOffsets(settings, context, fromStart ? Set.copyOf(settings.groups()) : stoppedAt.keySet());
        discovery = new Discovery(settings, context, logs, initial);
        boolean mayFollowFlume = !fromStart && !known.isEmpty() && backup.isEmpty();
        flume = new FlumeProgress(
                settings,
                context,
                logs,
                mayFollowFlume ? PositionBackup.readOutdated(settings.positionFile()) : Optional.empty());
    }

    /** The entries of the position file whose files could not be read yet. */
    Map<Long, PositionFile.Entry> waiting() {
        return initial.waiting();
    }

    /** Whether the position file has offsets of Flume's that the channels have not stored yet. */
    boolean needsPositionFile() {
        return flume.isPending();
    }

    /** Returns a sentence for each group in which the last scan found no file. */
    List<String> groupsWithoutFiles() {
        return NoMatch.explain(settings.groups(), listings);
    }

    Logs logs() {
        return logs;
    }

    /** Matches the known generations to files, begins streams for new files, and ends the generations that are gone. */
    void scan() throws IOException {
        context.counter(SCANS).inc();
        logs.beginScan();
        Scan scan = new Scan(settings, listings);
        FileMatcher matcher = new FileMatcher(context, scan, logs, losses);
        matcher.matchAll();
        matcher.matchRelocated(unmatched);
        unmatched.clear();
        discovery.run(scan, stoppedAt);
        if (!stoppedAt.isEmpty()) {
            discovery.beginArchivedLogs(scan, stoppedAt);
            stoppedAt.clear();
        }
        flume.examine(scan);
        for (Generation generation : List.copyOf(logs.generations())) {
            if (isOver(generation, scan)) {
                reportLoss(generation);
                logs.remove(generation);
                ended.add(generation);
            } else {
                logs.closeIfIdle(generation);
            }
        }
        unreadablePaths.update(scan.unreadable());
        unopenedBytes = unopenedBytes(scan);
        unreadable = scan.unreadable().keySet();
        listings = scan.listings();
    }

    /** The bytes of the files that could not be opened, beyond those that their generations know of. */
    private long unopenedBytes(Scan scan) throws IOException {
        Map<Long, Long> unknown = new HashMap<>();
        scan.files(scan.unreadable().keySet()).forEach(file -> unknown.put(file.inode(), file.size()));
        for (Generation generation : unknown.isEmpty() ? List.<Generation>of() : logs.generations()) {
            long known = generation.position().known().offset();
            unknown.computeIfPresent(generation.inode(), (inode, size) -> Math.max(0, size - known));
        }
        return unknown.values().stream().mapToLong(Long::longValue).sum();
    }

    /** The bytes that are left to read, as of the last scan. */
    long lag() {
        return unopenedBytes
                + logs.generations().stream().mapToLong(Generation::lag).sum();
    }

    private boolean isOver(Generation generation, Scan scan) {
        if (generation.misses() == 0) {
            return isBehindWatermark(generation, scan);
        }
        // A file that a permission hides would be read again from its start if it were forgotten.
        if (generation.misses() < MISSES_UNTIL_GONE
                || FileStat.denial(generation.path()).isPresent()) {
            return false;
        }
        if (generation.isOpen()) {
            return logs.isDrained(generation);
        }
        // A link that has been removed, as with a deleted pod, is no sign of a missing mount where it led.
        Checkpoint.Names names = generation.names();
        Path folder = LocalFiles.parent(Files.isSymbolicLink(names.log()) ? names.target() : names.log());
        boolean mayBeUnmounted = scan.listing(folder).entries().isEmpty();
        return !mayBeUnmounted
                || (!folder.equals(generation.group().folder()) && generation.isUnchangedFor(MOUNT_TIMEOUT));
    }

    /** Whether a generation needs no stream any more, since its log's watermark keeps its archive from being read again. */
    private boolean isBehindWatermark(Generation generation, Scan scan) {
        FileStat file = generation.seen();
        if (file == null || !generation.isArchived() || !logs.isDrained(generation) || scan.groupOf(file) != null) {
            return false;
        }
        Generation current = logs.of(generation).current();
        // The position file must list the archive for as long as the loss of a channel would lose some of its lines.
        return generation.isFinished()
                && generation.position().deliveredOffset(context)
                        == generation.position().offset()
                && !logs.of(generation).hasPendingHandoff(generation, heir -> heir.deliveredOffset(context))
                && current != null
                && current.watermark().time() >= file.modified()
                && !discovery.hasCopy(generation);
    }

    private void reportLoss(Generation generation) {
        boolean mayHaveGrown =
                currentAtStop.remove(generation) && generation.seen() == null && !generation.isArchived();
        long unread = generation.unread();
        if (logs.of(generation).hasPendingHandoff(generation, ReadPosition::offset)) {
            unread = Math.max(unread, requireNonNull(generation.handoff()).length());
        }
        if (unread > 0) {
            losses.lost(generation, unread);
        } else if (generation.isArchived() && generation.hasText() && !generation.isFinished()) {
            losses.unfinished(generation);
        } else if (mayHaveGrown && generation.hasText()) {
            if (logs.of(generation).hadGap()) {
                losses.expired(generation);
            } else {
                losses.vanished(generation);
            }
        }
    }

    /**
     * Stores the results of the scans in the channels. A crash may keep any prefix of these markers, so a watermark is
     * put after the generations that it covers, and streams are ended last.
     */
    void checkpoint() throws IOException {
        List<Generation> changed = logs.generations().stream()
                .filter(Generation::isDirty)
                .sorted(Comparator.comparing(Generation::watermark, WATERMARK_ORDER))
                .toList();
        for (Generation generation : changed) {
            generation.checkpoint();
        }
        flume.checkpoint();
        initial.checkpoint();
        for (Generation generation : ended) {
            generation.retire();
        }
        ended.clear();
    }

    /** The generations that have something to read, oldest first. */
    List<EventReader> unread() {
        Set<Path> blocked = new HashSet<>();
        for (Generation generation : logs.generations()) {
            if (isMissing(generation) || mayLackGeneration(logs.of(generation))) {
                blocked.add(generation.names().log());
            }
        }
        return logs.readers().stream()
                .filter(reader -> reader.needsReading()
                        && !unreadable.contains(reader.file().path())
                        && !blocked.contains(reader.file().names().log()))
                .sorted(Comparator.comparingLong((EventReader reader) -> age(reader.file()))
                        .thenComparing(reader -> reader.file().path(), RotatedNames.OLDEST_FIRST)
                        .thenComparing(reader -> reader.file().isCurrent()))
                .toList();
    }

    /**
     * Returns the sort key for reading. A log's current generation follows all its others, whatever times their files
     * have.
     */
    private long age(Generation generation) {
        if (!generation.isCurrent()) {
            return 2 * generation.firstTime();
        }
        long newest = requireNonNull(generation.seen()).modified();
        for (Generation other : logs.of(generation).generations()) {
            newest = Math.max(newest, other.firstTime());
        }
        return 2 * newest + 1;
    }

    /** Whether a generation has just disappeared, so that the next scan may find it with unread text. */
    private static boolean isMissing(Generation generation) {
        return generation.misses() > 0
                && generation.misses() < MISSES_UNTIL_GONE
                && !generation.isOpen()
                && generation.hasText();
    }

    /** Whether the next scan may find a generation of a log, which must be read before the later ones. */
    private static boolean mayLackGeneration(Log log) {
        return log.incompleteScans() > 0 && log.incompleteScans() < MISSES_UNTIL_GONE;
    }

    /** Whether the last scan left a file undecided or unreadable, or a generation to be looked for. */
    boolean isPending() {
        return discovery.isPending()
                || !unreadable.isEmpty()
                || logs.generations().stream()
                        .anyMatch(generation -> isMissing(generation)
                                || mayLackGeneration(logs.of(generation))
                                || (generation.isArchived() && !generation.isFinished()));
    }

    @Override
    public void close() throws IOException {
        unreadablePaths.update(Map.of());
        logs.close();
    }
}
