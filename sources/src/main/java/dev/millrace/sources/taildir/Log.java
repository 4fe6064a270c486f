package dev.millrace.sources.taildir;

import dev.millrace.sources.files.FileStat;
import dev.millrace.sources.lines.Lines;
import dev.millrace.storage.codec.Codec;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** The generations that have had one matching name, and the rules that say which other files belong with them. */
final class Log {
    private static final Duration MAX_CLOCK_SKEW = Duration.ofMinutes(10);

    private final Path path;
    private final List<Generation> generations = new ArrayList<>();
    private boolean examined;
    private boolean hadGap;
    private long incompleteScans;

    Log(Path path) {
        this.path = path;
    }

    Path path() {
        return path;
    }

    List<Generation> generations() {
        return generations;
    }

    /** The generation that has the log's name, if a file has it. */
    @Nullable
    Generation current() {
        for (Generation generation : generations) {
            if (generation.isCurrent()) {
                return generation;
            }
        }
        return null;
    }

    Generation newest() {
        return generations.get(generations.size() - 1);
    }

    /** Returns the next generation with text after one that has been rotated away, or null if there is none. */
    @Nullable
    Generation successor(Generation generation) {
        if (generation.isCurrent()) {
            return null;
        }
        return generations.stream()
                .filter(other -> other.hasText() && (other.isCurrent() || other.firstTime() > generation.firstTime()))
                .min(Comparator.comparing(Generation::isCurrent).thenComparingLong(Generation::firstTime))
                .orElse(null);
    }

    /** Returns the generation to which another has made its {@link Handoff}, or null if there is none. */
    @Nullable
    Generation heir(Generation generation) {
        Handoff handoff = generation.handoff();
        return handoff == null
                ? null
                : generations.stream()
                        .filter(other -> other.position().stream().equals(handoff.heir()))
                        .findFirst()
                        .orElse(null);
    }

    boolean isHeir(Generation generation) {
        return generations.stream().anyMatch(earlier -> generation.equals(heir(earlier)));
    }

    /** Returns the lines that were handed off to a generation, or null if their file must first be found again. */
    byte @Nullable [] inheritedBy(Generation heir) throws IOException {
        for (Generation earlier : generations) {
            Handoff handoff = earlier.handoff();
            if (handoff != null && heir.equals(heir(earlier))) {
                // A generation that has handed off all of its text passes on what it inherited too.
                byte[] before = handoff.from() == 0 ? inheritedBy(earlier) : new byte[0];
                Content text = earlier.content();
                if (before == null || text == null) {
                    return null;
                }
                byte[] own = text.bytes(handoff.from(), handoff.length());
                boolean isIntact = earlier.position().isHeldBy(text);
                text.releaseBuffers();
                int whole = Lines.endOfLastLine(own, 0, own.length);
                return isIntact
                        ? ByteBuffer.allocate(before.length + whole)
                                .put(before)
                                .put(own, 0, whole)
                                .array()
                        : null;
            }
        }
        return new byte[0];
    }

    /** Whether a generation has handed off lines that its heir has not yet passed, by the given measure of its offset. */
    boolean hasPendingHandoff(Generation generation, ToLongFunction<ReadPosition> offset) {
        Generation heir = heir(generation);
        if (heir == null) {
            return false;
        }
        Handoff next = heir.handoff();
        return offset.applyAsLong(heir.position()) == 0
                || (next != null && next.from() == 0 && hasPendingHandoff(heir, offset));
    }

    long watermark() {
        return generations.stream()
                .mapToLong(generation -> generation.watermark().time())
                .max()
                .orElse(0);
    }

    /** Whether a generation has been found that was written and rotated unseen. */
    boolean hadGap() {
        return hadGap;
    }

    void foundGap() {
        hadGap = true;
    }

    /** How many scans in a row have left one of the log's rotated files undecided. */
    long incompleteScans() {
        return incompleteScans;
    }

    void countScan(boolean isComplete) {
        incompleteScans = isComplete ? 0 : incompleteScans + 1;
    }

    boolean isExamined() {
        return examined;
    }

    /** Records whether the rotated files can be left alone until a name near the log changes. */
    void setExamined(boolean isExamined) {
        examined = isExamined;
    }

    /** Whether the log's files are still as this scan found them. If they are not, an unknown file may be a copy of one. */
    boolean isInPlace() throws IOException {
        for (Generation generation : generations) {
            boolean wasFound = generation.seen() != null && generation.misses() == 0;
            if ((wasFound && !generation.isInPlace()) || generation.isMoving()) {
                return false;
            }
        }
        return true;
    }

    /** The paths beside which the rotated files lie: the log's own, and those that it has led to as a link. */
    Set<Path> places() {
        Set<Path> places = new LinkedHashSet<>(List.of(path));
        generations.forEach(generation -> places.add(generation.names().target()));
        return places;
    }

    /** The paths that are named as generations of this log. */
    Set<Path> rotatedPaths(Scan scan) {
        Set<Path> rotatedPaths = new LinkedHashSet<>();
        for (Path place : places()) {
            // A link may be moved from one dated file to the next.
            Set<String> names = place.equals(path) ? Set.of(RotatedNames.name(path)) : RotatedNames.family(place);
            for (Path relative : scan.rotatedPaths(place, names)) {
                if (!Collections.disjoint(RotatedNames.family(relative), names) || followsKnownScheme(relative)) {
                    rotatedPaths.add(relative);
                }
            }
        }
        return rotatedPaths;
    }

    /**
     * Returns the earliest time of the rotated files whose names follow an archive's. The kubelet compresses a file at the
     * next rotation and does not keep its time, so the archive may look newer than they do.
     */
    long timeOfSuccessors(FileStat archive, Scan scan) throws IOException {
        return scan.files(rotatedPaths(scan)).stream()
                .filter(file -> RotatedNames.OLDEST_FIRST.compare(file.path(), archive.path()) > 0)
                .mapToLong(FileStat::modified)
                .min()
                .orElse(Long.MAX_VALUE);
    }

    /** Whether a file's time is in the future. As a watermark, such a time would hide the generations still to come. */
    boolean isMisdated(FileStat file) {
        // A file server may have a clock of its own, which the log's time shows.
        Generation current = current();
        FileStat live = current == null ? null : current.seen();
        long now = Math.max(System.currentTimeMillis(), live == null ? 0 : live.modified());
        return file.modified() > now + MAX_CLOCK_SKEW.toMillis();
    }

    private boolean followsKnownScheme(Path relative) {
        String scheme = RotatedNames.scheme(relative);
        return generations.stream()
                .anyMatch(generation -> RotatedNames.scheme(generation.path()).equals(scheme));
    }

    /**
     * Returns the generation of which a file is a second copy, or null. A few equal lines are no proof, since a job may
     * log the same ones every day, so a short file counts as a copy only where one is expected.
     */
    @Nullable
    Generation originalOf(FileStat file, Content text) throws IOException {
        byte[] head = text.head();
        boolean isDistinctive = head.length == Fingerprint.WINDOW;
        String uncompressed = Codec.withoutExtension(file.path().toString());
        for (Generation generation : generations) {
            boolean isExpected = generation.misses() > 0
                    || (generation.isCurrent() && generation.watermark().settled())
                    || Codec.withoutExtension(generation.path().toString()).equals(uncompressed);
            boolean mayBe = isDistinctive ? generation.position().known().hasHead(head) : isExpected;
            Content original = mayBe ? generation.content() : null;
            if (original != null) {
                boolean isCopy = text.isPrefixOf(original);
                original.releaseBuffers();
                if (isCopy) {
                    return generation;
                }
            }
        }
        return null;
    }

    /** Whether two texts have the same first line, so that one may have replaced the other unnoticed. */
    static boolean beginAlike(Content one, Content other) throws IOException {
        byte[] head = one.head();
        int lineFeed = Lines.indexOfLineFeed(head, 0, head.length);
        int length = lineFeed < 0 ? head.length : lineFeed + 1;
        return Arrays.equals(Arrays.copyOf(head, length), other.bytes(0, length));
    }
}
