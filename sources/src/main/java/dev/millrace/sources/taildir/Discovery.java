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
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Decides which of the files that hold no known generation are to be read, and begins their streams. */
final class Discovery {
    /** How long a file that may be an unfinished copy or archive must stay unchanged to count as a file of its own. */
    private static final Duration SETTLE = Duration.ofSeconds(5);

    /** A file that keeps growing in step with another is not a copy in the making. */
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

    void run(Scan scan) throws IOException {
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
            skipPast(log, scan);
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

    /** The unclaimed files. Each comes after the files that it may be a copy or an archive of. */
    private static List<FileStat> plainFirst(List<FileStat> files, Scan scan) {
        return files.stream()
                .filter(file -> !scan.isClaimed(file))
                .sorted(Comparator.comparing((FileStat file) ->
                                Codec.ofFileName(file.path().toString()).isPresent())
                        .thenComparing(file -> !RotatedNames.bases(file.path()).isEmpty())
                        .thenComparing(Scan.OLDEST_FIRST))
                .toList();
    }

    /** Begins the files that the position file lists, and that have since been rotated to names that do not match. */
    private void resumeListed(Scan scan) throws IOException {
        for (var listed : Map.copyOf(initial.waiting()).entrySet()) {
            Path path = Path.of(listed.getValue().file());
            Path log = path.getParent() == null ? null : matchingBase(path);
            FileGroup group = log == null ? null : settings.groupOf(log);
            if (log == null || group == null || !initial.awaits(path, group)) {
                continue;
            }
            for (Path folder : scan.searchFolders(Generation.targetOf(log))) {
                FileStat file = scan.matching(listed.getKey()).isEmpty()
                        ? scan.contents(folder).get(listed.getKey())
                        : null;
                if (file != null && !scan.isClaimed(file) && listed.getValue().names(file)) {
                    try (Opened opened = open(file, scan)) {
                        if (opened != null) {
                            long start = initial.offset(file, group, opened.text());
                            begin(opened, group, log, start, scan)
                                    .setWatermark(new Checkpoint.Watermark(file.modified(), false));
                        }
                    }
                }
            }
        }
    }

    private @Nullable Path matchingBase(Path file) {
        return RotatedNames.family(file).stream()
                .map(file::resolveSibling)
                .filter(path -> settings.groupOf(path) != null)
                .findFirst()
                .orElse(null);
    }

    private void beginMatching(FileStat file, Scan scan, List<Log> newLogs) throws IOException {
        // An empty file under a rotated name may be a copy or an archive that has just been begun.
        if (file.size() == 0 && hasRotatedName(file)) {
            return;
        }
        try (Opened opened = open(file, scan)) {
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
            for (String base : RotatedNames.family(file.path())) {
                Log related = logs.find(file.path().resolveSibling(base));
                if (related != null && !logs.isInPlace(related)) {
                    pending = true;
                    return;
                }
            }
            FileGroup group = requireNonNull(scan.groupOf(file));
            Log known = logs.find(file.path());
            long watermark = known == null ? 0 : known.watermark();
            boolean skipsArchive = text instanceof Archive && initial.skips(file, group, text);
            long start = skipsArchive ? 0 : initial.offset(file, group, text);
            Generation generation = begin(opened, group, file.path(), start, scan);
            generation.setWatermark(new Checkpoint.Watermark(watermark, false));
            if (skipsArchive) {
                generation.finish();
            }
            if (known == null) {
                newLogs.add(logs.of(generation));
            }
        }
    }

    private boolean hasRotatedName(FileStat file) {
        return Codec.ofFileName(file.path().toString()).isPresent()
                || RotatedNames.bases(file.path()).stream()
                        .anyMatch(base -> logs.find(file.path().resolveSibling(base.name())) != null);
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
        for (RotatedNames.Base base : RotatedNames.bases(file.path())) {
            Log log = logs.find(file.path().resolveSibling(base.name()));
            Generation current = log == null ? null : log.current();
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

    /** Whether a doubtful file has changed too recently to be judged. */
    private boolean mustWait(FileStat file) {
        long now = context.clock().millis();
        Wait before = earlierWaits.get(file.path());
        Wait wait = before == null || !before.file().isSameFile(file)
                ? new Wait(file, now, now)
                : new Wait(file, before.began(), before.file().equals(file) ? before.changed() : now);
        waits.put(file.path(), wait);
        // The file's own time is no guide, since a copy may be given that of its original.
        boolean waiting = now - wait.changed() < SETTLE.toMillis() && now - wait.began() < MAX_WAIT.toMillis();
        pending |= waiting;
        return waiting;
    }

    /** Puts the generations from before a log was first seen behind its horizon. */
    private void skipPast(Log log, Scan scan) throws IOException {
        Generation current = log.newest();
        List<FileStat> past = scan.files(log.rotatedPaths(scan));
        past.removeIf(log::isMisdated);
        past.removeIf(file -> file.modified() > initial.rotatedSince(current));
        long watermark = past.isEmpty() ? 0 : past.get(past.size() - 1).modified();
        current.setWatermark(new Checkpoint.Watermark(watermark, false));
        // The last of them may yet be compressed into a file with a new time. A stream at its end will recognise it.
        FileStat last = past.isEmpty() ? null : past.get(past.size() - 1);
        if (last != null && !scan.isClaimed(last) && scan.groupOf(last) == null && last.size() > 0) {
            try (Opened opened = open(last, scan)) {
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

    /** Begins the generations of a log that were written and rotated unseen, and moves its horizon past them. */
    private void examine(Log log, Scan scan) throws IOException {
        Generation current = log.current();
        long watermark = log.watermark();
        Set<Path> paths = log.rotatedPaths(scan);
        List<FileStat> rotatedPaths = scan.files(paths);
        // A name that has no file was renamed after the listing was made, unless the listing is older than this survey.
        boolean complete = rotatedPaths.size() == paths.size()
                || !scan.hasChangesNear(log.newest().names().target());
        rotatedPaths.removeIf(log::isMisdated);
        long newest = watermark;
        for (FileStat file : plainFirst(rotatedPaths, scan)) {
            if (file.modified() > watermark && file.size() > 0 && !scan.isClaimed(file)) {
                complete &= scan.groupOf(file) == null ? classify(log, file, scan) : copies.containsKey(file);
            }
        }
        for (FileStat file : rotatedPaths) {
            newest = file.size() > 0 && !file.equals(current == null ? null : current.seen())
                    ? Math.max(newest, file.modified())
                    : newest;
        }
        boolean hasText = current != null && current.known().offset() > 0;
        boolean confirmed = current == null || logs.hadText(current);
        if (current != null
                && complete
                && (newest > watermark || (confirmed && !current.watermark().settled()))) {
            complete = isIntact(current);
            if (complete) {
                current.setWatermark(new Checkpoint.Watermark(newest, confirmed));
            }
        }
        log.setExamined(complete && (confirmed || !hasText));
    }

    /** Begins a stream for a rotated file if it needs one. Returns false if that cannot be told yet. */
    private boolean classify(Log log, FileStat file, Scan scan) throws IOException {
        Generation current = log.current();
        try (Opened opened = open(file, scan)) {
            if (opened == null) {
                return false;
            }
            Content text = opened.text();
            if (isUnfinished(text) && mustWait(file)) {
                return false;
            }
            Generation original = isUnfinished(text) ? null : log.originalOf(file, text);
            if (original != null) {
                return original.known().offset() > 0;
            }
            Content live = current == null ? null : current.content();
            if (current != null && live != null) {
                boolean isOlder = current.watermark().settled() && !Log.beginAlike(live, text);
                // A short file that repeats a log which is not yet settled may be its copy, in the making.
                if (!isOlder && text.isPrefixOf(live) && file.modified() >= current.firstTime() && mustWait(file)) {
                    return false;
                }
                if (isOlder) {
                    return true;
                }
            }
            if (!logs.isInPlace(log)) {
                pending = true;
                return false;
            }
            begin(opened, log.newest().group(), log.path(), 0, scan);
            log.foundGap();
            return true;
        }
    }

    private static boolean isIntact(Generation current) throws IOException {
        FileStat seen = requireNonNull(current.seen());
        FileStat now = FileStat.of(seen.path());
        return now != null && now.isSameFile(seen) && (now.equals(seen) || current.update(now));
    }

    /**
     * Begins the archives of matching files that were written and compressed while the agent was stopped, as happens to
     * logs that have the date in their names.
     */
    void beginArchivedLogs(Scan scan, Map<FileGroup, Long> stoppedAt) throws IOException {
        Set<Path> archives = new LinkedHashSet<>();
        for (Listing listing : List.copyOf(scan.listings().values())) {
            listing.entries().stream()
                    .filter(path -> Codec.ofFileName(path.toString()).isPresent())
                    .forEach(archives::add);
        }
        for (Path path : archives) {
            Path log = Path.of(Codec.withoutExtension(path.toString()));
            FileGroup group = settings.groupOf(log);
            Long since = group == null || logs.find(log) != null ? null : stoppedAt.get(group);
            FileStat file = since == null ? null : scan.file(path);
            if (group == null || since == null || file == null || file.modified() <= since) {
                continue;
            }
            try (Opened opened = scan.isClaimed(file) || scan.groupOf(file) != null ? null : open(file, scan)) {
                if (opened != null && originalOf(file, opened.text()) == null) {
                    begin(opened, group, log, 0, scan);
                }
            }
        }
    }

    private Generation begin(Opened opened, FileGroup group, Path log, long start, Scan scan) throws IOException {
        Checkpoint.Names names = new Checkpoint.Names(log, Generation.targetOf(log), log);
        Generation generation = Generation.begin(context, group, names, opened.file, opened.text(), start);
        opened.isTaken = true;
        scan.claim(opened.file);
        logs.add(generation);
        return generation;
    }

    private @Nullable Opened open(FileStat file, Scan scan) throws IOException {
        try {
            Content text = Content.open(file, context::alive);
            pending |= text == null;
            return text == null ? null : new Opened(file, text);
        } catch (AccessDeniedException e) {
            scan.cannotRead(file.path(), e);
            return null;
        }
    }

    /** An open file that is closed again unless a generation takes it over. */
    private static final class Opened implements AutoCloseable {
        private final FileStat file;
        private final Content text;
        private boolean isTaken;

        Opened(FileStat file, Content text) {
            this.file = file;
            this.text = text;
        }

        Content text() {
            return text;
        }

        @Override
        public void close() throws IOException {
            if (!isTaken) {
                text.close();
            }
        }
    }
}
