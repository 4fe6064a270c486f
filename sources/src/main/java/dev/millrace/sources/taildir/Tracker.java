package dev.millrace.sources.taildir;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.Failures;
import dev.millrace.api.Metric;
import dev.millrace.api.Position;
import dev.millrace.api.source.SourceContext;
import dev.millrace.sources.files.FileStat;
import dev.millrace.storage.LocalFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the generations in step with the files on disk. A scan puts nothing, so it can run while a channel is full. */
final class Tracker implements Closeable {
    private static final Metric SCANS = Metric.counter("ScanCount");
    private static final Logger LOG = LoggerFactory.getLogger(Tracker.class);

    /** A listing can miss a file that is being renamed, so it takes several to call one gone. */
    private static final int MISSES_UNTIL_GONE = 3;

    /** How long a subfolder may be missing or empty, as a mount point is, before its files are forgotten. */
    private static final Duration MOUNT_TIMEOUT = Duration.ofDays(1);

    private final TaildirSource settings;
    private final SourceContext context;
    private final LossReporter losses;
    private final Logs logs;
    private final InitialOffsets initial;
    private final Discovery discovery;
    private final List<Generation> ended = new ArrayList<>();

    /** The stored generations that no group matches any more. The first scan looks for them under the new paths. */
    private final List<Generation> unmatched = new ArrayList<>();

    /** For each group, the newest file time in its stored notes. The first scan uses it up. */
    private final Map<FileGroup, Long> stoppedAt = new HashMap<>();

    private final Set<Generation> currentAtStop = new HashSet<>();
    private Map<Path, Listing> listings = Map.of();
    private Set<Path> unreadable = Set.of();

    Tracker(TaildirSource settings, SourceContext context) throws IOException {
        this.settings = settings;
        this.context = context;
        losses = new LossReporter(context);
        logs = new Logs(settings, context, losses);
        List<Generation> restored = new ArrayList<>();
        for (Position position : context.positions()) {
            Checkpoint stored = Checkpoint.decode(position.note());
            FileGroup group =
                    stored == null ? null : settings.groupOf(stored.names().origin());
            if (stored != null && group != null) {
                restored.add(new Generation(context, group, position, stored));
                stoppedAt.merge(
                        group, Math.max(stored.firstTime(), stored.watermark().time()), Math::max);
            } else if (stored != null && !settings.groups().isEmpty()) {
                unmatched.add(new Generation(context, settings.groups().get(0), position, stored));
            }
        }
        restored.sort(Comparator.comparingLong(Generation::firstTime));
        for (Generation generation : restored) {
            logs.add(generation);
        }
        logs.all().forEach(log -> currentAtStop.add(log.newest()));
        initial = new InitialOffsets(settings, context, stoppedAt.keySet());
        discovery = new Discovery(settings, context, logs, initial);
    }

    /** The entries of the position file whose files could not be read yet. */
    Map<Long, PositionFile.Entry> waiting() {
        return initial.waiting();
    }

    Collection<Generation> generations() {
        return logs.generations();
    }

    /** Looks at the folders. */
    void scan() throws IOException {
        context.counter(SCANS).inc();
        logs.beginScan();
        Scan scan = new Scan(settings, listings);
        locate(scan);
        discovery.run(scan);
        if (!stoppedAt.isEmpty()) {
            discovery.beginArchivedLogs(scan, stoppedAt);
            stoppedAt.clear();
        }
        for (Generation generation : List.copyOf(logs.generations())) {
            if (isOver(generation, scan)) {
                reportLoss(generation);
                logs.remove(generation);
                ended.add(generation);
            } else {
                logs.closeIfIdle(generation);
            }
        }
        scan.unreadable().forEach((path, failure) -> {
            if (!unreadable.contains(path)) {
                LOG.warn("Source {} cannot read {}; it keeps trying", context.name(), Failures.describe(failure));
            }
        });
        unreadable = scan.unreadable().keySet();
        listings = scan.listings();
    }

    private void locate(Scan scan) throws IOException {
        FileMatcher matcher = new FileMatcher(context, scan, losses);
        List<Generation> newestFirst = new ArrayList<>(logs.generations());
        // If two generations have had one inode, the later one has the first claim.
        Collections.reverse(newestFirst);
        List<Generation> displaced = new ArrayList<>();
        for (Generation generation : newestFirst) {
            try {
                if (!matcher.findByInode(generation)) {
                    displaced.add(generation);
                }
                logs.closeIfIdle(generation);
            } catch (AccessDeniedException e) {
                scan.cannotRead(generation.path(), e);
            }
        }
        displaced.sort(Comparator.comparingLong(Generation::firstTime));
        for (Generation generation : displaced) {
            generation.updateUnlinked();
            // A deleted file is read through its descriptor for as long as its writer may still be at work.
            boolean found = (generation.isOpen() && !isDrained(generation))
                    ? matcher.findReplacement(generation)
                    : matcher.findByContent(generation);
            if (!found) {
                generation.miss();
            }
            if (generation.misses() <= 1) {
                logs.of(generation).setExamined(false);
            }
            logs.closeIfIdle(generation);
        }
        if (!unmatched.isEmpty()) {
            Map<Path, List<FileStat>> byName = scan.allMatching().stream()
                    .collect(Collectors.groupingBy(file -> file.path().getFileName()));
            for (Generation generation : unmatched) {
                if (matcher.findElsewhere(
                        generation, byName.getOrDefault(generation.path().getFileName(), List.of()))) {
                    logs.add(generation);
                }
            }
            unmatched.clear();
        }
    }

    private boolean isDrained(Generation generation) {
        return generation.isUnchangedFor(settings.idleTimeout())
                && !logs.reader(generation).needsReading();
    }

    private boolean isOver(Generation generation, Scan scan) {
        if (generation.misses() == 0) {
            return isBehindWatermark(generation, scan);
        }
        if (generation.misses() < MISSES_UNTIL_GONE) {
            return false;
        }
        if (generation.isOpen()) {
            return isDrained(generation);
        }
        Path folder = LocalFiles.parent(generation.names().target());
        boolean mayBeUnmounted = scan.listing(folder).entries().isEmpty();
        return !mayBeUnmounted
                || (!folder.equals(generation.group().folder()) && generation.isUnchangedFor(MOUNT_TIMEOUT));
    }

    /** Whether a generation needs no stream any more, since its log's horizon keeps its archive from being read again. */
    private boolean isBehindWatermark(Generation generation, Scan scan) {
        FileStat file = generation.seen();
        if (file == null || !generation.isArchived() || !isDrained(generation) || scan.groupOf(file) != null) {
            return false;
        }
        Generation current = logs.of(generation).current();
        return generation.isFinished()
                && current != null
                && current.watermark().time() >= file.modified()
                && !discovery.hasCopy(generation);
    }

    private void reportLoss(Generation generation) {
        boolean mayHaveGrown =
                currentAtStop.remove(generation) && generation.seen() == null && !generation.isArchived();
        if (generation.unread() > 0) {
            losses.lost(generation, generation.unread());
        } else if (mayHaveGrown && generation.known().offset() > 0) {
            if (logs.of(generation).hadGap()) {
                losses.expired(generation);
            } else {
                losses.vanished(generation);
            }
        }
    }

    /**
     * Tells the channels what the scans have found. A crash may keep any first part of this, so a horizon follows the
     * generations that it covers, and streams end last.
     */
    void checkpoint() throws IOException {
        List<Generation> changed = logs.generations().stream()
                .filter(Generation::isDirty)
                .sorted(Comparator.comparingLong(
                        generation -> generation.watermark().time()))
                .sorted(Comparator.comparing(
                        generation -> generation.watermark().settled()))
                .toList();
        for (Generation generation : changed) {
            generation.checkpoint();
        }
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
            if (settings.multiline().isPresent()) {
                logs.reader(generation).setSuperseded(logs.of(generation).isSuperseded(generation));
            }
            if (isMissing(generation)) {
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

    /** The current generation of a log follows all others, whatever times their files have. */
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
                && generation.known().offset() > 0;
    }

    /** Whether the last scan left a file undecided or unreadable, or a generation to be looked for. */
    boolean isPending() {
        return discovery.isPending()
                || !unreadable.isEmpty()
                || logs.generations().stream()
                        .anyMatch(generation ->
                                isMissing(generation) || (generation.isArchived() && !generation.isFinished()));
    }

    /** Begins a generation's turn, during which no scan closes its file. */
    void activate(Generation generation) {
        logs.setActive(generation);
    }

    /** Ends a generation's turn. */
    void deactivate(Generation generation) throws IOException {
        logs.setActive(null);
        if (generation.isArchived() && generation.isOpen()) {
            requireNonNull(generation.content()).releaseBuffers();
        }
        logs.closeIfIdle(generation);
    }

    @Override
    public void close() throws IOException {
        logs.close();
    }
}
