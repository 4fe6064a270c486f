package dev.millrace.sources.taildir;

import dev.millrace.api.source.SourceContext;
import dev.millrace.sources.files.FileStat;
import dev.millrace.storage.LocalFiles;
import dev.millrace.storage.codec.Codec;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds, in one survey, the files that hold the known generations, and claims them. */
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
    private final LossReporter losses;
    private final Map<FileStat, byte[]> heads = new HashMap<>();
    private @Nullable List<FileStat> unclaimedMatches;

    FileMatcher(SourceContext context, Scan scan, LossReporter losses) {
        this.context = context;
        this.scan = scan;
        this.losses = losses;
    }

    /** Follows a generation through renames. Returns false if no file has both its inode and its content. */
    boolean findByInode(Generation generation) throws IOException {
        FileStat before = generation.seen();
        for (FileStat now : scan.matching(generation.inode())) {
            if (isPlausible(generation, now) && take(generation, now)) {
                return true;
            }
        }
        FileStat unmoved = before == null ? null : scan.file(before.path());
        if (unmoved != null && unmoved.inode() == generation.inode()) {
            return isPlausible(generation, unmoved) && take(generation, unmoved);
        }
        for (Path folder : folders(generation)) {
            FileStat now = scan.contents(folder).get(generation.inode());
            if (now != null && isPlausible(generation, now) && take(generation, now)) {
                return true;
            }
        }
        return false;
    }

    private Set<Path> folders(Generation generation) {
        Set<Path> folders =
                new LinkedHashSet<>(scan.searchFolders(generation.names().target()));
        folders.addAll(scan.searchFolders(generation.names().origin()));
        return folders;
    }

    /** The inode of a closed file may have been reused. Without content to tell by, the name must be related. */
    private static boolean isPlausible(Generation generation, FileStat now) {
        FileStat before = generation.seen();
        if (generation.isOpen() && before != null) {
            return now.isSameFile(before);
        }
        Checkpoint.Names names = generation.names();
        Set<String> family = RotatedNames.family(now.path());
        return generation.known().offset() > 0
                || now.path().equals(generation.path())
                || family.contains(RotatedNames.name(names.log()))
                || family.contains(RotatedNames.name(names.target()));
    }

    private boolean take(Generation generation, FileStat now) throws IOException {
        if (scan.isClaimed(now) || !generation.update(now)) {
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
    boolean findByContent(Generation generation) throws IOException {
        if (generation.known().offset() == 0) {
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
    boolean findReplacement(Generation generation) throws IOException {
        FileStat successor = scan.file(generation.path());
        if (successor == null || generation.known().offset() == 0 || !beginsAlike(generation, successor)) {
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

    /** Moves a generation whose path no group matches any more to a matching file of the same name and content. */
    boolean findElsewhere(Generation generation, List<FileStat> sameName) throws IOException {
        for (FileStat file : sameName) {
            if (generation.known().offset() > 0 && tryMove(generation, file, Match.KNOWN)) {
                generation.rename(file.path());
                return true;
            }
        }
        return false;
    }

    /** Rotated files come before the log's own name, which a new log with the same first lines may have taken. */
    private List<FileStat> candidates(Generation generation) throws IOException {
        Checkpoint.Names names = generation.names();
        boolean isDistinctive = generation.known().offset() >= Fingerprint.WINDOW;
        Set<Path> rotatedPaths = new LinkedHashSet<>();
        for (Path path : List.of(names.log(), names.target(), generation.path())) {
            rotatedPaths.addAll(scan.rotatedPaths(path, List.of(RotatedNames.name(path))));
            scan.rotatedPaths(path, RotatedNames.family(path)).stream()
                    .filter(other -> Codec.ofFileName(other.toString()).isPresent())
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

    /** Whether a file is new enough to be a copy. Some programs keep a time only to the second. */
    private static boolean isRecent(Generation generation, FileStat file) {
        return file.modified() >= generation.firstTime() || file.modified() == generation.firstTime() / 1000 * 1000;
    }

    private boolean beginsAlike(Generation generation, FileStat file) throws IOException {
        byte[] head = heads.get(file);
        if (head == null) {
            try (Content text = open(file)) {
                head = text == null ? new byte[0] : text.head();
            }
            heads.put(file, head);
        }
        return generation.beginsWith(head);
    }

    private boolean tryMove(Generation generation, FileStat file, Match match) throws IOException {
        if (scan.isClaimed(file) || !beginsAlike(generation, file)) {
            return false;
        }
        Content text = open(file);
        if (text == null) {
            return false;
        }
        boolean moved = false;
        try {
            long known = generation.known().offset();
            boolean exhausted = text instanceof Archive
                    && generation.known().hasHead(text.head())
                    && generation.isExhaustedIn(file);
            if (exhausted || agrees(generation, file, text, match)) {
                long length = exhausted || match == Match.KNOWN ? known : text.length(known);
                long lost = known - Math.max(length, generation.offset());
                if (lost > 0) {
                    losses.lost(generation, lost);
                }
                // What followed the offset was rewritten, so only the part that was read still describes the file.
                boolean rewritten = match == Match.READ && length == known;
                generation.moveTo(file, text, rewritten ? generation.read().offset() : length, exhausted);
                claim(generation, file);
                moved = true;
            }
            return moved;
        } finally {
            if (!moved) {
                text.close();
            }
        }
    }

    private boolean agrees(Generation generation, FileStat file, Content text, Match match) throws IOException {
        Fingerprint read = generation.read();
        long known = generation.known().offset();
        return switch (match) {
            case KNOWN -> generation.isHeldBy(text);
            case READ -> read.offset() > 0 && read.verify(text) != null;
            case HEAD ->
                mayBeEarlyCopy(generation, file) && text.length(known) < (read.offset() > 0 ? read.offset() : known);
        };
    }

    /** A copy lacks the last lines only if the writer went on: before a truncation, or in a file already deleted. */
    private boolean mayBeEarlyCopy(Generation generation, FileStat file) throws IOException {
        Checkpoint.Names names = generation.names();
        Set<String> family = RotatedNames.family(file.path());
        boolean isRelated = family.contains(RotatedNames.name(names.log()))
                || family.contains(RotatedNames.name(names.target()))
                || scan.groupOf(file) == null;
        return isRelated
                && isRecent(generation, file)
                && !file.path().equals(names.log())
                && (generation.isOpen() || wasTruncated(generation));
    }

    private boolean wasTruncated(Generation generation) throws IOException {
        FileStat successor = scan.file(generation.names().log());
        return successor != null && successor.inode() == generation.inode();
    }

    /** A file that cannot be opened might be the copy, so it is claimed, lest this survey take it for a new file. */
    private @Nullable Content open(FileStat file) throws IOException {
        try {
            Content text = Content.open(file, context::alive);
            if (text == null) {
                scan.claim(file);
            }
            return text;
        } catch (AccessDeniedException e) {
            return null;
        }
    }
}
