package dev.millrace.sources.taildir;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.source.SourceContext;
import dev.millrace.sources.files.FileStat;
import dev.millrace.storage.codec.Codec;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Decides which of the files that hold no known generation are to be read, and begins their streams. */
final class Discovery {
    /** How long a file that may be an unfinished copy or archive must stay unchanged to count as a file of its own. */
    private static final Duration SETTLE = Duration.ofSeconds(5);

    /**
     * After this long, a file that keeps growing in step with another counts as a log and not as an unfinished copy.
     */
    private static final Duration MAX_WAIT = Duration.ofMinutes(1);

    private static final Pattern RSYNC_TEMPORARY = Pattern.compile("\\.(.+)\\.\\w{6}");

    private final TaildirSource settings;
    private final SourceContext context;
    private final Logs logs;
    private final InitialOffsets initial;
    private Map<Path, Wait> waits = new HashMap<>();
    private Map<Path, Wait> earlierWaits = Map.of();
    private final Map<FileStat, Generation> copies = new HashMap<>();
    private boolean pending;

    private record Wait(FileStat file, long began, long changed) {}

    Discovery(TaildirSource settings, SourceContext context, Logs logs, InitialOffsets initial) {
        this.settings = settings;
        this.context = context;
        this.logs = logs;
        this.initial = initial;
    }

    /** Whether the last run left a file undecided. */
    boolean isPending() {
        return pending;
    }

    /** Whether a matching file is being passed over because it repeats this generation. */
    boolean hasCopy(Generation generation) {
        return copies.containsValue(generation);
    }

    /** For the first scan after a restart, the times say since when each group may have gone unwatched. */
    void run(Scan scan, Map<FileGroup, Long> stoppedAt) throws IOException {
        earlierWaits = waits;
        waits = new HashMap<>();
        pending = false;
        for (FileStat copy : List.copyOf(copies.keySet())) {
            if (scan.isClaimed(copy) || !copy.equals(scan.file(copy.path()))) {
                copies.remove(copy);
            }
        }
        resumeListed(scan);
        List<Log> newLogs = new ArrayList<>();
        for (FileStat file : plainFirst(scan.allMatching(), scan)) {
            if (!scan.isClaimed(file) && !copies.containsKey(file)) {
                beginMatching(file, scan, newLogs);
            }
        }
        for (Log log : newLogs) {
            Generation current = log.newest();
            // A log that began during the stop may have been rotated since, and those files are no history.
            long stop = stoppedAt.getOrDefault(current.group(), Long.MAX_VALUE);
            skipUntil(Math.min(stop, initial.rotatedSince(current)), log, scan);
            logs.closeIfIdle(log);
        }
        for (Log log : logs.all()) {
            boolean changed = false;
            for (Path place : log.places()) {
                changed |= scan.hasChangesNear(place);
            }
            if (changed || !log.isExamined()) {
                examine(log, scan);
                logs.closeIfIdle(log);
            }
        }
        initial.scanned(scan.unreadable().keySet());
    }

    /** Returns the unclaimed files, each after the files that it may be a copy or an archive of. */
    private static List<FileStat> plainFirst(List<FileStat> files, Scan scan) {
        // Parsing a name is slow, so each is ranked once and not in every comparison.
        Map<Integer, List<FileStat>> byRank = files.stream()
                .filter(file -> !scan.isClaimed(file))
                .sorted(Scan.OLDEST_FIRST)
                .collect(Collectors.groupingBy(
                        file -> RotatedNames.rank(file.path()), TreeMap::new, Collectors.toList()));
        return byRank.values().stream().flatMap(List::stream).toList();
    }

    /**
     * Begins streams for the files that the position file lists, and that have since been rotated to names that no
     * group matches.
     */
    private void resumeListed(Scan scan) throws IOException {
        for (var listed : Map.copyOf(initial.waiting()).entrySet()) {
            Path path = Path.of(listed.getValue().file());
            Path log = path.getParent() == null ? null : matchingBase(path);
            FileGroup group = log == null ? null : settings.groupOf(log);
            if (log == null || group == null || !initial.awaits(path, group)) {
                continue;
            }
            for (Path folder : scan.searchFolders(Checkpoint.Names.targetOf(log))) {
                FileStat file = scan.matching(listed.getKey()).isEmpty()
                        ? scan.contents(folder).get(listed.getKey())
                        : null;
                if (file != null && !scan.isClaimed(file) && listed.getValue().names(file)) {
                    try (OpenFile opened = open(file, scan)) {
                        if (opened != null) {
                            long start = initial.offset(file, group, opened.text());
                            begin(opened, group, log, start, scan).setWatermark(file.modified(), false);
                        }
                    }
                }
            }
        }
    }

    private @Nullable Path matchingBase(Path file) {
        return RotatedNames.familyPaths(file).stream()
                .filter(path -> settings.groupOf(path) != null)
                .findFirst()
                .orElse(null);
    }

    private void beginMatching(FileStat file, Scan scan, List<Log> newLogs) throws IOException {
        // An empty file under a rotated name may be a copy or an archive that has just been begun.
        if (file.size() == 0 && hasRotatedName(file)) {
            return;
        }
        try (OpenFile opened = open(file, scan)) {
            if (opened == null) {
                return;
            }
            Content text = opened.text();

            Generation original = text instanceof Archive || hasRotatedName(file) ? originalOf(file, text) : null;
            // A stream may have moved to an archive whose plain original has not been deleted yet.
            if (original != null && (text instanceof Archive || original.isArchived())) {
                copies.put(file, original);
                return;
            }
            if ((isUnfinished(text) || mayBeCopyInProgress(file, text)) && mustWait(file)) {
                return;
            }
            for (Path base : RotatedNames.familyPaths(file.path())) {
                Log related = logs.find(base);
                if (related != null && !related.isInPlace()) {
                    pending = true;
                    return;
                }
            }
            if (hasRotatedName(file) && awaitsShredding(file, text)) {
                return;
            }
            FileGroup group = requireNonNull(scan.groupOf(file));
            Log known = logs.find(file.path());
            long watermark = known == null ? 0 : known.watermark();
            boolean skipsArchive = text instanceof Archive && initial.skips(file, group, text);
            long start = skipsArchive ? 0 : initial.offset(file, group, text);
            Generation generation = begin(opened, group, file.path(), start, scan);
            generation.setWatermark(watermark, false);
            if (skipsArchive) {
                generation.finish();
            }
            if (known == null) {
                newLogs.add(logs.of(generation));
            }
        }
    }

    private boolean hasRotatedName(FileStat file) {
        return RotatedNames.isArchive(file.path()) || !logs.basesOf(file.path()).isEmpty();
    }

    /** The generation that a matching file repeats, among those of the logs that its name is related to. */
    private @Nullable Generation originalOf(FileStat file, Content text) throws IOException {
        for (Log log : logs.relatedTo(file.path())) {
            Generation original = log.originalOf(file, text);
            if (original != null) {
                return original;
            }
        }
        return null;
    }

    /** Whether copytruncate or rsync may be making this file from a log that is being followed. */
    private boolean mayBeCopyInProgress(FileStat file, Content text) throws IOException {
        for (Log log : logs.basesOf(file.path())) {
            Generation current = log.current();
            Content original = current == null || file.modified() < current.firstTime() ? null : current.content();
            if (original != null && text.isPrefixOf(original)) {
                return true;
            }
        }
        Matcher temporary = RSYNC_TEMPORARY.matcher(RotatedNames.name(file.path()));
        return temporary.matches() && logs.find(file.path().resolveSibling(temporary.group(1))) != null;
    }

    private static boolean isUnfinished(Content text) throws IOException {
        return text.head().length < Fingerprint.WINDOW && text.damage() != null;
    }

    /** Whether rotation may be shredding a file. Ask this last, since shredding may begin while the file is compared with others. */
    private boolean awaitsShredding(FileStat file, Content text) throws IOException {
        return Shredding.mayBeInProgress(file, text) && mustWait(file, Shredding.MAX_PAUSE, Shredding.MAX_DURATION);
    }

    /** Whether a file that may be an unfinished copy or archive has changed too recently to be classified. */
    private boolean mustWait(FileStat file) {
        return mustWait(file, SETTLE, MAX_WAIT);
    }

    private boolean mustWait(FileStat file, Duration settle, Duration maxWait) {
        long now = context.clock().millis();
        Wait before = earlierWaits.get(file.path());
        Wait wait = before == null || !before.file().isSameFile(file)
                ? new Wait(file, now, now)
                : new Wait(file, before.began(), before.file().equals(file) ? before.changed() : now);
        waits.put(file.path(), wait);
        // The file's own time is no guide, since a copy may be given that of its original.
        boolean waiting = now - wait.changed() < settle.toMillis() && now - wait.began() < maxWait.toMillis();
        pending |= waiting;
        return waiting;
    }

    /** Sets the first watermark of a new log, so that the rotated files that were last written by that time are not read. */
    private void skipUntil(long time, Log log, Scan scan) throws IOException {
        Generation current = log.newest();
        List<FileStat> past = scan.files(log.rotatedPaths(scan));
        past.removeIf(log::isMisdated);
        past.removeIf(file -> file.modified() > time);
        FileStat last = past.isEmpty() ? null : past.get(past.size() - 1);
        current.setWatermark(last == null ? 0 : last.modified(), false);
        // The last of them may yet be compressed into a file with a new time. A skipped stream recognises that archive.
        if (last != null && !scan.isClaimed(last) && scan.groupOf(last) == null && last.size() > 0) {
            try (OpenFile opened = open(last, scan)) {
                if (opened != null
                        && opened.text() instanceof Content.Plain text
                        && log.originalOf(last, text) == null
                        && !(current.content() instanceof Content.Plain own && text.isPrefixOf(own))) {
                    begin(opened, current.group(), log.path(), last.size(), scan)
                            .skip();
                }
            }
        }
    }

    /** Begins the generations of a log that were written and rotated unseen, and moves its watermark past them. */
    private void examine(Log log, Scan scan) throws IOException {
        Generation current = log.current();
        long watermark = log.watermark();
        Set<Path> paths = log.rotatedPaths(scan);
        List<FileStat> rotated = scan.files(paths);
        // A name that has no file was renamed after the listing was made, unless the listing is older than this scan.
        boolean complete = rotated.size() == paths.size()
                || !scan.hasChangesNear(log.newest().names().target());
        rotated.removeIf(log::isMisdated);
        for (FileStat file : plainFirst(rotated, scan)) {
            if (file.modified() > watermark && file.size() > 0 && !scan.isClaimed(file)) {
                complete &= scan.groupOf(file) == null ? classify(log, file, scan) : copies.containsKey(file);
            }
        }
        FileStat live = current == null ? null : current.seen();
        long newest = rotated.stream()
                .filter(file -> file.size() > 0 && !file.equals(live))
                .mapToLong(FileStat::modified)
                .reduce(watermark, Math::max);
        boolean hasText = current != null && current.hasText();
        boolean confirmed = current == null || logs.hadText(current);
        if (current != null
                && complete
                && (newest > watermark || (confirmed && !current.watermark().settled()))) {
            complete = current.isInPlace();
            if (complete) {
                current.setWatermark(newest, confirmed);
            }
        }
        log.countScan(complete);
        log.setExamined(complete && (confirmed || !hasText));
    }

    /** Begins a stream for a rotated file if it needs one. Returns false if that cannot be told yet. */
    private boolean classify(Log log, FileStat file, Scan scan) throws IOException {
        Generation current = log.current();
        try (OpenFile opened = open(file, scan)) {
            if (opened == null) {
                return false;
            }
            Content text = opened.text();
            if (isUnfinished(text) && mustWait(file)) {
                return false;
            }
            Generation original = isUnfinished(text) ? null : log.originalOf(file, text);
            if (original != null) {
                return original.hasText();
            }
            Content live = current == null ? null : current.content();
            if (current != null && live != null) {
                if (current.watermark().settled() && !Log.beginAlike(live, text)) {
                    return true;
                }
                // A file that repeats the start of the live log may be a copy that is still being written.
                if (text.isPrefixOf(live) && file.modified() >= current.firstTime() && mustWait(file)) {
                    return false;
                }
            }
            if (!log.isInPlace()) {
                pending = true;
                return false;
            }
            if (awaitsShredding(file, text)) {
                return false;
            }
            Generation found = begin(opened, log.newest().group(), log.path(), 0, scan);
            if (settings.hasContainerLogs() && found.isArchived()) {
                found.dateBefore(log.timeOfSuccessors(file, scan));
            }
            log.foundGap();
            return true;
        }
    }

    /**
     * Begins the archives of matching files that were written and compressed while the agent was stopped, as happens to
     * logs that have the date in their names.
     */
    void beginArchivedLogs(Scan scan, Map<FileGroup, Long> stoppedAt) throws IOException {
        List<Path> archives = scan.listings().values().stream()
                .flatMap(listing -> listing.entries().stream())
                .filter(RotatedNames::isArchive)
                .toList();
        for (Path path : archives) {
            Path log = Path.of(Codec.withoutExtension(path.toString()));
            FileGroup group = settings.groupOf(log);
            Long since = group == null || logs.find(log) != null ? null : stoppedAt.get(group);
            FileStat file = since == null ? null : scan.file(path);
            if (group == null || since == null || file == null || file.modified() <= since) {
                continue;
            }
            try (OpenFile opened = scan.isClaimed(file) || scan.groupOf(file) != null ? null : open(file, scan)) {
                if (opened != null && originalOf(file, opened.text()) == null) {
                    begin(opened, group, log, 0, scan);
                }
            }
        }
    }

    private Generation begin(OpenFile opened, FileGroup group, Path log, long start, Scan scan) throws IOException {
        Generation generation = Generation.begin(context, group, log, opened, start);
        scan.claim(opened.file());
        logs.add(generation);
        return generation;
    }

    private @Nullable OpenFile open(FileStat file, Scan scan) throws IOException {
        try {
            Content text = Content.open(file, context::alive);
            pending |= text == null;
            return text == null ? null : new OpenFile(file, text);
        } catch (AccessDeniedException e) {
            scan.cannotRead(file.path(), e);
            return null;
        }
    }
}
