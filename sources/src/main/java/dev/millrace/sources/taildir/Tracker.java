package dev.millrace.sources.taildir;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.Failures;
import dev.millrace.api.Position;
import dev.millrace.api.source.SourceContext;
import dev.millrace.sources.files.Sighting;
import dev.millrace.storage.LocalFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps one {@link TailedFile} for each file of the groups. A file is known by its inode and its content, never by its
 * name, so it is followed for as long as it stays in its folder.
 */
final class Tracker implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(Tracker.class);

    /** A listing can miss a file that is being renamed, so it takes several to call one gone. */
    private static final int MISSES_UNTIL_GONE = 3;

    /** Files beyond this many are opened only while they are read. */
    private static final int MAX_OPEN = 2048;

    private static final Duration MAX_COPY_WAIT = Duration.ofMinutes(1);
    private static final Pattern COMPRESSED = Pattern.compile(".*\\.(gz|bz2|xz|zst|lz4|zip)");

    private final TaildirSource settings;
    private final SourceContext context;
    private final Set<TailedFile> files = new LinkedHashSet<>();
    private final FirstSight firstSight;
    private Map<Path, Long> suspectedSince = new HashMap<>();
    private Set<Path> unreadable = new HashSet<>();

    Tracker(TaildirSource settings, SourceContext context) throws IOException {
        this.settings = settings;
        this.context = context;

        List<TailedFile> known = new ArrayList<>();
        for (Position position : context.positions()) {
            Note note = Note.decode(position.note());
            Optional<FileGroup> group = note == null ? Optional.empty() : groupOf(note.origin());
            if (note != null && group.isPresent()) {
                known.add(new TailedFile(settings, context, group.get(), position, note));
            }
        }
        // If two lives of one inode are known, the later one has the first claim.
        known.sort(Comparator.comparingLong(TailedFile::born).reversed());
        files.addAll(known);
        firstSight = new FirstSight(
                settings, context, known.stream().map(TailedFile::group).collect(Collectors.toSet()));
    }

    /** The entries of the position file whose files could not be read yet. */
    Map<Long, PositionFile.Entry> waiting() {
        return firstSight.waiting();
    }

    Collection<TailedFile> files() {
        return files;
    }

    /** Looks at the folders, and gives the files that have something to read, oldest first. */
    List<TailedFile> scan() throws IOException {
        Set<Path> reported = unreadable;
        unreadable = new HashSet<>();
        BiConsumer<Path, IOException> report = (path, failure) -> {
            if (unreadable.add(path) && !reported.contains(path)) {
                LOG.warn("Source {} cannot read {}; it keeps trying", context.name(), Failures.describe(failure));
            }
        };
        Survey survey = new Survey(settings.groups(), report);
        List<TailedFile> ended = new ArrayList<>();
        Map<TailedFile, Sighting> replaced = new LinkedHashMap<>();
        for (TailedFile file : files) {
            Sighting now = locate(file, survey);
            try {
                if (now != null && !file.update(now, survey.groupOf(now))) {
                    replaced.put(file, now);
                } else if (now == null && isGone(file, survey)) {
                    ended.add(file);
                }
            } catch (AccessDeniedException e) {
                report.accept(file.origin(), e);
            }
        }
        replaced.values().forEach(survey::release);
        for (TailedFile file : replaced.keySet()) {
            if (!handOver(file, survey, ended)) {
                ended.add(file);
            }
        }
        ended.forEach(files::remove);
        discover(survey, report);
        // After the new streams, so that a crash never leaves a group looking as if it had never been read.
        for (TailedFile file : ended) {
            file.retire();
        }
        return unread();
    }

    private @Nullable Sighting locate(TailedFile file, Survey survey) throws IOException {
        Sighting before = file.seen();
        Path folder = LocalFiles.parent(file.origin());
        for (Sighting now : survey.matching(file.inode())) {
            boolean same = before != null
                    ? now.isSameFile(before)
                    : folder.equals(now.path().getParent()) || hasContent(now, file);
            if (same && survey.claim(now)) {
                return now;
            }
        }
        Sighting rotated = before == null ? null : Sighting.of(before.path());
        if (rotated == null || rotated.inode() != file.inode()) {
            rotated = survey.contents(folder).get(file.inode());
        }
        return rotated != null && canVouchFor(file, rotated) && survey.claim(rotated) ? rotated : null;
    }

    private static boolean hasContent(Sighting now, TailedFile file) throws IOException {
        try (FileChannel channel = Files.isReadable(now.path()) ? now.open() : null) {
            return channel != null
                    && file.content().offset() > 0
                    && file.content().verify(channel) != null;
        }
    }

    /** With no content to check and no open descriptor, an inode may have been reused, so the name must look related. */
    private static boolean canVouchFor(TailedFile file, Sighting rotated) {
        String name = rotated.path().getFileName().toString();
        return file.isOpen()
                || file.content().offset() > 0
                || (name.startsWith(file.origin().getFileName().toString())
                        && !COMPRESSED.matcher(name).matches());
    }

    private static boolean isGone(TailedFile file, Survey survey) throws IOException {
        if (file.miss() < MISSES_UNTIL_GONE) {
            return false;
        }
        if (file.isOpen()) {
            return file.isIdle() && !file.needsReading();
        }
        // A folder that is missing or empty may be a mount that is not there yet.
        return !survey.listing(file.group().folder()).isEmpty();
    }

    /** Lets a truncated file's stream go on in its copy, which may already be known as a file that was never read. */
    private boolean handOver(TailedFile truncated, Survey survey, List<TailedFile> ended) throws IOException {
        List<TailedFile> unstarted = files.stream()
                .filter(file -> file.offset() == 0 && file.seen() != null && !file.equals(truncated))
                .toList();
        unstarted.forEach(file -> survey.release(requireNonNull(file.seen())));
        Sighting copy = Copies.of(truncated, survey);
        unstarted.forEach(file -> survey.claim(requireNonNull(file.seen())));
        if (copy == null) {
            return false;
        }
        unstarted.stream()
                .filter(file -> copy.isSameFile(requireNonNull(file.seen())))
                .forEach(ended::add);
        survey.claim(copy);
        truncated.moveTo(copy, survey.groupOf(copy));
        return true;
    }

    private void discover(Survey survey, BiConsumer<Path, IOException> report) throws IOException {
        for (Sighting now : survey.allMatching()) {
            begin(now, now.path(), requireNonNull(survey.groupOf(now)), survey, report);
        }
        // These were rotated to a name that does not match, after the position file was written.
        for (var listed : Map.copyOf(firstSight.waiting()).entrySet()) {
            Path origin = Path.of(listed.getValue().file());
            FileGroup group = groupOf(origin).orElse(null);
            Sighting now = group == null || !firstSight.awaits(origin, group)
                    ? null
                    : survey.contents(LocalFiles.parent(origin)).get(listed.getKey());
            if (group != null
                    && now != null
                    && listed.getValue().names(now)
                    && !COMPRESSED.matcher(now.path().toString()).matches()) {
                begin(now, origin, group, survey, report);
            }
        }
        firstSight.scanned(unreadable);
    }

    private Optional<FileGroup> groupOf(Path file) {
        return settings.groups().stream().filter(group -> group.matches(file)).findFirst();
    }

    /** Begins a stream for a file, unless it has one. */
    private void begin(Sighting now, Path origin, FileGroup group, Survey survey, BiConsumer<Path, IOException> report)
            throws IOException {
        try (FileChannel channel = survey.claim(now) ? now.open() : null) {
            if (channel != null) {
                long start = firstSight.offset(now, group, channel);
                Note note = new Note(now.inode(), now.modified(), Fingerprint.of(channel, start), false, origin);
                String stream = now.inode() + "@"
                        + Long.toHexString(ThreadLocalRandom.current().nextLong());
                TailedFile file =
                        new TailedFile(settings, context, group, new Position(stream, start, start, ""), note);
                file.announce();
                files.add(file);
                file.update(now, survey.groupOf(now));
                if (files.size() > MAX_OPEN) {
                    file.close();
                }
            }
        } catch (AccessDeniedException e) {
            report.accept(now.path(), e);
        }
    }

    private List<TailedFile> unread() throws IOException {
        long now = context.clock().millis();
        Map<Path, Long> suspected = new HashMap<>();
        List<TailedFile> started =
                files.stream().filter(file -> file.offset() > 0).toList();
        List<TailedFile> unread = new ArrayList<>();
        for (TailedFile file : files) {
            Sighting seen = file.seen();
            if (seen == null || unreadable.contains(file.origin()) || !file.needsReading()) {
                rest(file);
                continue;
            }
            long since = suspectedSince.getOrDefault(seen.path(), now);
            if (file.offset() == 0
                    && !file.isMissing()
                    && now - since < MAX_COPY_WAIT.toMillis()
                    && Copies.mayBeInProgress(seen, started, now)) {
                suspected.put(seen.path(), since);
            } else {
                unread.add(file);
            }
        }
        suspectedSince = suspected;
        unread.sort(Comparator.comparingLong(
                (TailedFile file) -> requireNonNull(file.seen()).modified()));
        return unread;
    }

    /** Closes a file that has nothing to read, unless it is worth holding on to in case it is deleted or moved away. */
    void rest(TailedFile file) throws IOException {
        if (!file.isMissing() && (file.isIdle() || files.size() > MAX_OPEN)) {
            file.close();
        }
    }

    @Override
    public void close() throws IOException {
        for (TailedFile file : files) {
            file.close();
        }
    }
}
