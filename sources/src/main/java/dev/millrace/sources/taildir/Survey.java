package dev.millrace.sources.taildir;

import dev.millrace.sources.files.Sighting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One look at the watched folders. Each folder is listed, and each file examined, at most once. */
final class Survey {
    private final List<FileGroup> groups;
    private final Map<Path, List<Path>> listings = new HashMap<>();
    private final Map<Path, Map<Long, Sighting>> contents = new HashMap<>();
    private final Map<Long, List<Sighting>> matching = new LinkedHashMap<>();
    private final Map<Sighting, FileGroup> groupOf = new HashMap<>();
    private final Set<List<Long>> claimed = new HashSet<>();

    /** Lists the groups' folders, and reports those that cannot be listed. */
    Survey(List<FileGroup> groups, BiConsumer<Path, IOException> unreadable) throws IOException {
        this.groups = groups;
        for (FileGroup group : groups) {
            visit(group, group.folder(), unreadable);
        }
    }

    private void visit(FileGroup group, Path folder, BiConsumer<Path, IOException> unreadable) throws IOException {
        for (Path path : listings.computeIfAbsent(folder, any -> list(folder, unreadable))) {
            Sighting file = group.matches(path) ? Sighting.of(path) : null;
            if (file != null && groupOf.putIfAbsent(file, group) == null) {
                matching.computeIfAbsent(file.inode(), inode -> new ArrayList<>(1))
                        .add(file);
            } else if (file == null && group.recursive() && Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
                visit(group, path, unreadable);
            }
        }
    }

    private static List<Path> list(Path folder, BiConsumer<Path, IOException> unreadable) {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.sorted().toList();
        } catch (IOException e) {
            unreadable.accept(folder, e);
            return List.of();
        }
    }

    List<Path> listing(Path folder) {
        return listings.getOrDefault(folder, List.of());
    }

    /** Null for a file whose name matches no group. */
    @Nullable
    FileGroup groupOf(Sighting file) {
        FileGroup known = groupOf.get(file);
        return known != null
                ? known
                : groups.stream()
                        .filter(group -> group.matches(file.path()))
                        .findFirst()
                        .orElse(null);
    }

    /** The files with this inode number whose names match. Several devices may have the number. */
    List<Sighting> matching(long inode) {
        return matching.getOrDefault(inode, List.of());
    }

    List<Sighting> allMatching() {
        return matching.values().stream().flatMap(List::stream).toList();
    }

    /** All files of a folder by inode, whatever their names. */
    Map<Long, Sighting> contents(Path folder) throws IOException {
        Map<Long, Sighting> files = contents.get(folder);
        if (files == null) {
            files = new HashMap<>();
            for (Path path : listing(folder)) {
                Sighting file = Sighting.of(path);
                if (file != null) {
                    files.putIfAbsent(file.inode(), file);
                }
            }
            contents.put(folder, files);
        }
        return files;
    }

    /** Marks a file as belonging to a stream, under all of its names. False if it already does. */
    boolean claim(Sighting file) {
        return claimed.add(List.of(file.device(), file.inode()));
    }

    void release(Sighting file) {
        claimed.remove(List.of(file.device(), file.inode()));
    }

    boolean isClaimed(Sighting file) {
        return claimed.contains(List.of(file.device(), file.inode()));
    }
}
