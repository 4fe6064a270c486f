package dev.millrace.sources.taildir;

import dev.millrace.sources.files.FileStat;
import dev.millrace.storage.LocalFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The view of the file system during one scan, and the set of files that generations have claimed in it. Each folder is
 * listed and each file's attributes are read at most once, on demand.
 */
final class Scan {
    static final Comparator<FileStat> OLDEST_FIRST =
            Comparator.comparingLong(FileStat::modified).thenComparing(FileStat::path, RotatedNames.OLDEST_FIRST);

    private final TaildirSource settings;
    private final Map<Path, Listing> earlier;
    private final Map<Path, Listing> listings = new HashMap<>();
    private final Set<Path> changed = new HashSet<>();
    private final Map<Path, Set<Path>> searchFolders = new HashMap<>();
    private final Map<Path, Boolean> changesNear = new HashMap<>();
    private final Map<Path, Optional<FileStat>> files = new HashMap<>();
    private final Map<Path, Map<Long, FileStat>> contents = new HashMap<>();
    private final Map<Long, List<FileStat>> matching = new LinkedHashMap<>();
    private final Map<Path, FileGroup> groups = new HashMap<>();
    private final Map<Path, IOException> unreadable = new LinkedHashMap<>();
    private final Set<FileId> claimed = new HashSet<>();

    private record FileId(long device, long inode) {
        FileId(FileStat file) {
            this(file.device(), file.inode());
        }
    }

    /** Finds the groups' files, starting from the {@link #listings} of the last scan. */
    Scan(TaildirSource settings, Map<Path, Listing> earlier) throws IOException {
        this.settings = settings;
        this.earlier = earlier;
        for (FileGroup group : settings.groups()) {
            visit(group, group.folder());
        }
    }

    private void visit(FileGroup group, Path folder) throws IOException {
        Listing listing = listing(folder);
        IOException failure = listing.failure();
        // A subfolder that was deleted a moment ago holds nothing to read.
        boolean isGone = failure instanceof NoSuchFileException && !folder.equals(group.folder());
        if (failure != null && !isGone) {
            cannotRead(folder, failure);
        }
        for (Path path : listing.matching(group)) {
            FileStat file = file(path);
            if (file == null) {
                FileStat.denial(path).ifPresent(denial -> cannotRead(path, denial));
            } else if (groups.putIfAbsent(path, group) == null) {
                matching.computeIfAbsent(file.inode(), inode -> new ArrayList<>(1))
                        .add(file);
            }
        }
        if (group.recursive()) {
            for (Path subfolder : listing.subfolders()) {
                visit(group, subfolder);
            }
        }
    }

    Map<Path, Listing> listings() {
        return listings;
    }

    Listing listing(Path folder) {
        return listings.computeIfAbsent(folder, any -> {
            Listing listing = Objects.requireNonNullElseGet(earlier.get(folder), () -> new Listing(folder));
            if (listing.refresh()) {
                changed.add(folder);
            }
            return listing;
        });
    }

    /** The folders that rotation may move a file to: its own, those directly inside that, and the configured ones. */
    Set<Path> searchFolders(Path file) {
        return searchFolders.computeIfAbsent(LocalFiles.parent(file), folder -> {
            Set<Path> folders = new LinkedHashSet<>(List.of(folder));
            folders.addAll(listing(folder).subfolders());
            settings.rotatedFolders()
                    .forEach(other -> folders.add(folder.resolve(other).normalize()));
            folders.forEach(this::listing);
            return folders;
        });
    }

    /** Whether a name in a file's {@link #searchFolders} may have changed since the last scan. */
    boolean hasChangesNear(Path file) {
        return changesNear.computeIfAbsent(
                LocalFiles.parent(file), any -> searchFolders(file).stream().anyMatch(changed::contains));
    }

    /** The paths near a file whose names are those of generations of the given logs. */
    Set<Path> rotatedPaths(Path file, Collection<String> logs) {
        Set<Path> rotatedPaths = new LinkedHashSet<>();
        for (Path folder : searchFolders(file)) {
            for (String log : logs) {
                List<Path> found = listing(folder).generationsOf(log);
                // Another folder that has a log of this name has that log's generations.
                if (!found.isEmpty() && (folder.equals(file.getParent()) || Files.notExists(folder.resolve(log)))) {
                    rotatedPaths.addAll(found);
                }
            }
        }
        return rotatedPaths;
    }

    /** Returns a file's attributes, or null if the path leads to no regular file. */
    @Nullable
    FileStat file(Path path) throws IOException {
        Optional<FileStat> file = files.get(path);
        if (file == null) {
            file = Optional.ofNullable(FileStat.of(path));
            files.put(path, file);
        }
        return file.orElse(null);
    }

    /** The regular files among some paths, oldest first. */
    List<FileStat> files(Collection<Path> paths) throws IOException {
        List<FileStat> found = new ArrayList<>();
        for (Path path : paths) {
            FileStat file = file(path);
            if (file != null) {
                found.add(file);
            }
        }
        found.sort(OLDEST_FIRST);
        return found;
    }

    /** All files of a folder by inode, oldest first, whatever their names. */
    Map<Long, FileStat> contents(Path folder) throws IOException {
        Map<Long, FileStat> byInode = contents.get(folder);
        if (byInode == null) {
            byInode = new LinkedHashMap<>();
            for (FileStat file : files(listing(folder).entries())) {
                byInode.putIfAbsent(file.inode(), file);
            }
            contents.put(folder, byInode);
        }
        return byInode;
    }

    /** Returns the group that matches a file's name, or null if none does. */
    @Nullable
    FileGroup groupOf(FileStat file) {
        return groups.get(file.path());
    }

    /** The files with this inode number whose names match. Several devices may have the number. */
    List<FileStat> matching(long inode) {
        return matching.getOrDefault(inode, List.of());
    }

    List<FileStat> allMatching() {
        return matching.values().stream().flatMap(List::stream).toList();
    }

    /** Marks a file as belonging to a stream, under all of its names. */
    void claim(FileStat file) {
        claimed.add(new FileId(file));
    }

    boolean isClaimed(FileStat file) {
        return claimed.contains(new FileId(file));
    }

    void cannotRead(Path path, IOException failure) {
        unreadable.putIfAbsent(path, failure);
    }

    Map<Path, IOException> unreadable() {
        return unreadable;
    }
}
