package dev.millrace.sources.taildir;

import dev.millrace.api.source.SourceContext;
import dev.millrace.sources.files.FileStat;
import dev.millrace.storage.LocalFiles;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Finds the files that hold the known generations during one scan, and claims them so that {@link Discovery} skips
 * them.
 */
final class FileMatcher {
    /** How well a file agrees with a generation, best first. */
    private enum Match {
        /** It has all that was seen. */
        KNOWN,
        /** It has all that was read. */
        READ,
        /** It only begins alike, as does a copy that was made before the last lines were written. */
        HEAD
    }

    private final SourceContext context;
    private final Scan scan;
    private final Logs logs;
    private final LossReporter losses;
    private final Map<FileStat, byte[]> heads = new HashMap<>();
    private @Nullable List<FileStat> unclaimedMatches;

    FileMatcher(SourceContext context, Scan scan, Logs logs, LossReporter losses) {
        this.logs = logs;
        this.context = context;
        this.scan = scan;
        this.losses = losses;
    }

    /** Finds the file of each generation, first by inode and then by content, and counts a miss for the others. */
    void matchAll() throws IOException {
        List<Generation> newestFirst = new ArrayList<>(logs.generations());
        // If two generations have had one inode, the later one has the first claim.
        Collections.reverse(newestFirst);
        List<Generation> displaced = new ArrayList<>();
        for (Generation generation : newestFirst) {
            try {
                if (!findByInode(generation)) {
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
            boolean found = (generation.isOpen() && !logs.isDrained(generation))
                    ? findReplacement(generation)
                    : findByContent(generation);
            if (!found) {
                generation.miss();
            }
            if (generation.misses() <= 1) {
                logs.of(generation).setExamined(false);
            }
            logs.closeIfIdle(generation);
        }
    }

    /** Follows a generation through renames. Returns false if no file has both its inode and its content. */
    private boolean findByInode(Generation generation) throws IOException {
        FileStat before = generation.seen();
        for (FileStat now : scan.matching(generation.inode())) {
            if (take(generation, now)) {
                return true;
            }
        }
        FileStat unmoved = before == null ? null : scan.file(before.path());
        if (unmoved != null && unmoved.inode() == generation.inode()) {
            return take(generation, unmoved);
        }
        Set<Path> folders =
                new LinkedHashSet<>(scan.searchFolders(generation.names().target()));
        folders.addAll(scan.searchFolders(generation.names().origin()));
        for (Path folder : folders) {
            FileStat now = scan.contents(folder).get(generation.inode());
            if (now != null && take(generation, now)) {
                return true;
            }
        }
        return false;
    }

    /**
     * Whether a file with the generation's inode can be its file. The inode of a closed file may have been reused, so a
     * generation without text to compare must have a related name.
     */
    private static boolean isPlausible(Generation generation, FileStat now) {
        FileStat before = generation.seen();
        if (generation.isOpen() && before != null) {
            return now.isSameFile(before);
        }
        return generation.hasText()
                || now.path().equals(generation.path())
                || generation.names().includes(now.path());
    }

    private boolean take(Generation generation, FileStat now) throws IOException {
        if (!isPlausible(generation, now) || scan.isClaimed(now) || !generation.update(now)) {
            return false;
        }
        claim(generation, now);
        return true;
    }

    private void claim(Generation generation, FileStat file) {
        scan.claim(file);
        FileGroup group = scan.groupOf(file);
        if (group != null) {
            generation.matches(group, file.path());
        }
    }

    /** Moves a generation to a copy or an archive of it. Returns false if there is none. */
    private boolean findByContent(Generation generation) throws IOException {
        if (!generation.hasText()) {
            return false;
        }
        List<FileStat> candidates = candidates(generation);
        for (Match match : Match.values()) {
            for (FileStat file : candidates) {
                if (tryMove(generation, file, match)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Moves a generation whose file is still open to a longer copy that has taken that file's name. */
    private boolean findReplacement(Generation generation) throws IOException {
        FileStat successor = scan.file(generation.path());
        if (successor == null || !generation.hasText() || !beginsAlike(generation, successor)) {
            return false;
        }
        // If a rotated file has the text too, then the successor is a new log that merely begins with the same lines.
        for (FileStat file : candidates(generation)) {
            if (isRecent(generation, file) && !file.isSameFile(successor) && beginsAlike(generation, file)) {
                return false;
            }
        }
        return tryMove(generation, successor, Match.KNOWN);
    }

    /** Moves generations whose paths no group matches any more to matching files of the same name and content. */
    void matchRelocated(List<Generation> generations) throws IOException {
        if (generations.isEmpty()) {
            return;
        }
        Map<Path, List<FileStat>> byName = scan.allMatching().stream()
                .collect(Collectors.groupingBy(file -> file.path().getFileName()));
        for (Generation generation : generations) {
            for (FileStat file : byName.getOrDefault(generation.path().getFileName(), List.of())) {
                if (generation.hasText() && tryMove(generation, file, Match.KNOWN)) {
                    generation.rename(file.path());
                    logs.add(generation);
                    break;
                }
            }
        }
    }

    /**
     * Returns the unclaimed files that may be a copy of a generation, the most likely first. Rotated files come before
     * the log's own name, which a new log with the same first lines may have taken.
     */
    private List<FileStat> candidates(Generation generation) throws IOException {
        Checkpoint.Names names = generation.names();
        boolean isDistinctive = generation.position().known().offset() >= Fingerprint.WINDOW;
        Set<Path> rotatedPaths = new LinkedHashSet<>();
        for (Path path : List.of(names.log(), names.target(), generation.path())) {
            rotatedPaths.addAll(scan.rotatedPaths(path, List.of(RotatedNames.name(path))));
            scan.rotatedPaths(path, RotatedNames.family(path)).stream()
                    .filter(RotatedNames::isArchive)
                    .forEach(rotatedPaths::add);
        }
        List<FileStat> rotated = scan.files(rotatedPaths);
        rotated.sort(Comparator.comparing(
                file -> file.modified() <= generation.watermark().time()));
        Set<FileStat> candidates = new LinkedHashSet<>();
        rotated.stream().filter(file -> isRecent(generation, file)).forEach(candidates::add);
        candidates.addAll(scan.files(List.of(names.log(), names.origin(), generation.path())));
        if (isDistinctive || wasTruncated(generation)) {
            for (FileStat file :
                    scan.contents(LocalFiles.parent(names.target())).values()) {
                if (isRecent(generation, file) && (isDistinctive || scan.groupOf(file) == null)) {
                    candidates.add(file);
                }
            }
        }
        if (isDistinctive) {
            candidates.addAll(rotated);
            candidates.addAll(unclaimedMatches());
        }
        return candidates.stream().filter(file -> !scan.isClaimed(file)).toList();
    }

    private List<FileStat> unclaimedMatches() {
        if (unclaimedMatches == null) {
            unclaimedMatches = new ArrayList<>(scan.allMatching());
            unclaimedMatches.removeIf(scan::isClaimed);
        }
        return unclaimedMatches;
    }

    /** Whether a file is new enough to be a copy of a generation. */
    private static boolean isRecent(Generation generation, FileStat file) {
        return file.modified() >= generation.firstTime() || file.hasTime(generation.firstTime());
    }

    private boolean beginsAlike(Generation generation, FileStat file) throws IOException {
        byte[] head = heads.get(file);
        if (head == null) {
            try (OpenFile opened = open(file)) {
                head = opened == null ? new byte[0] : opened.text().head();
            }
            heads.put(file, head);
        }
        return generation.position().beginsWith(head);
    }

    private boolean tryMove(Generation generation, FileStat file, Match match) throws IOException {
        if (scan.isClaimed(file) || !beginsAlike(generation, file)) {
            return false;
        }
        try (OpenFile opened = open(file)) {
            if (opened == null) {
                return false;
            }
            Content text = opened.text();
            ReadPosition position = generation.position();
            long known = position.known().offset();
            boolean exhausted =
                    text instanceof Archive && position.known().hasHead(text.head()) && generation.isExhaustedIn(file);
            if (!exhausted && !agrees(generation, file, text, match)) {
                return false;
            }
            long length = exhausted || match == Match.KNOWN ? known : text.length(known);
            long lost = known - Math.max(length, position.offset());
            if (lost > 0 && length < known && file.inode() != generation.inode() && wasTruncated(generation)) {
                losses.missedByCopy(generation, lost);
            } else if (lost > 0) {
                losses.lost(generation, lost);
            }
            // What followed the offset was rewritten, so only the part that was read still describes the file.
            boolean rewritten = match == Match.READ && length == known;
            generation.moveTo(opened, rewritten ? position.read().offset() : length, exhausted);
            claim(generation, file);
            return true;
        }
    }

    private boolean agrees(Generation generation, FileStat file, Content text, Match match) throws IOException {
        Fingerprint read = generation.position().read();
        long known = generation.position().known().offset();
        return switch (match) {
            case KNOWN -> generation.position().isHeldBy(text);
            case READ -> read.offset() > 0 && read.verify(text) != null;
            case HEAD ->
                mayBeEarlyCopy(generation, file) && text.length(known) < (read.offset() > 0 ? read.offset() : known);
        };
    }

    /**
     * Whether a file may be a copy that was made before the last lines were written. That happens only if the writer
     * went on after the copy: before a truncation, or in a file that is already deleted.
     */
    private boolean mayBeEarlyCopy(Generation generation, FileStat file) throws IOException {
        Checkpoint.Names names = generation.names();
        return (names.includes(file.path()) || scan.groupOf(file) == null)
                && isRecent(generation, file)
                && !file.path().equals(names.log())
                && (generation.isOpen() || wasTruncated(generation));
    }

    private boolean wasTruncated(Generation generation) throws IOException {
        FileStat successor = scan.file(generation.names().log());
        return successor != null && successor.inode() == generation.inode();
    }

    /**
     * Opens a candidate. One that was renamed meanwhile might be the copy, so it is claimed to keep this scan from
     * reading it as a new file.
     */
    private @Nullable OpenFile open(FileStat file) throws IOException {
        try {
            Content text = Content.open(file, context::alive);
            if (text == null) {
                scan.claim(file);
            }
            return text == null ? null : new OpenFile(file, text);
        } catch (AccessDeniedException e) {
            return null;
        }
    }
}
