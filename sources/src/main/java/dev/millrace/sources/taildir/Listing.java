package dev.millrace.sources.taildir;

import dev.millrace.api.Deadline;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The names in a folder. What is derived from them is kept from scan to scan until the folder changes. */
final class Listing {
    /** A folder's modification time is coarse, so a second change within this time may leave it unchanged. */
    private static final Duration TIME_GRAIN = Duration.ofSeconds(2);

    /** Some network file systems do not keep a folder's time current. */
    private static final Duration MAX_AGE = Duration.ofSeconds(5);

    private final Path folder;
    private final Map<FileGroup, List<Path>> matches = new HashMap<>();
    private List<Path> entries = List.of();
    private Map<String, Object> stamp = Map.of();
    private Deadline trusted = Deadline.in(TIME_GRAIN);
    private Deadline expiry = Deadline.in(Duration.ZERO);
    private @Nullable IOException failure;
    private @Nullable List<Path> subfolders;
    private @Nullable Map<String, List<Path>> generations;

    Listing(Path folder) {
        this.folder = folder;
    }

    /** Brings the listing up to date, and says whether files may have been added, removed or renamed. */
    boolean refresh() {
        try {
            Map<String, Object> now = Files.readAttributes(folder, "unix:dev,ino,ctime,lastModifiedTime");
            boolean touched = !now.equals(stamp);
            if (touched) {
                stamp = now;
                trusted = Deadline.in(TIME_GRAIN);
                subfolders = null;
            } else if (!expiry.hasPassed()) {
                return false;
            }
            expiry = Deadline.in(trusted.hasPassed() ? MAX_AGE : Duration.ZERO);
            failure = null;
            try (Stream<Path> files = Files.list(folder)) {
                return replace(files.sorted().toList()) || touched || expiry.hasPassed();
            }
        } catch (IOException e) {
            return fail(e);
        } catch (UncheckedIOException e) {
            return fail(new IOException(folder + " cannot be listed", e));
        }
    }

    private boolean fail(IOException cause) {
        failure = cause;
        stamp = Map.of();
        return replace(List.of());
    }

    private boolean replace(List<Path> now) {
        if (now.equals(entries)) {
            return false;
        }
        entries = now;
        matches.clear();
        subfolders = null;
        generations = null;
        return true;
    }

    /** Why the folder could not be listed, or null. */
    @Nullable
    IOException failure() {
        return failure;
    }

    List<Path> entries() {
        return entries;
    }

    List<Path> matching(FileGroup group) {
        return matches.computeIfAbsent(
                group, any -> entries.stream().filter(group::matches).toList());
    }

    List<Path> subfolders() {
        if (subfolders == null) {
            subfolders = entries.stream()
                    .filter(entry -> Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS))
                    .toList();
        }
        return subfolders;
    }

    /** The entries whose names rotation could have made from a log's name. */
    List<Path> generationsOf(String log) {
        if (generations == null) {
            generations = new HashMap<>();
            for (Path entry : entries) {
                for (RotatedNames.Base base : RotatedNames.bases(entry)) {
                    generations
                            .computeIfAbsent(base.name(), any -> new ArrayList<>())
                            .add(entry);
                }
            }
        }
        return generations.getOrDefault(log, List.of());
    }
}
