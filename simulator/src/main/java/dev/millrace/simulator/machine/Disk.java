package dev.millrace.simulator.machine;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A file system in memory that forgets what was not synced. Paths are absolute and normalized.
 *
 * <p>A change of names is durable once its folder is synced; syncing a file does not make its name durable. A power cut
 * keeps any of the other changes, with two limits that every journaling file system observes: a rename is atomic, and
 * changes of one name or of one inode reach the disk in their order.
 */
public final class Disk {
    private static final long ROOMY = 1L << 40;

    /** A name in a folder. */
    private record Slot(Inode.Folder folder, String name) {
        @Nullable
        Inode get() {
            return folder.entries.get(name);
        }
    }

    /** An inode loses a name, gets one, or both at once. */
    private record Change(
            Inode inode, @Nullable Slot from, @Nullable Slot to) {
        void apply(Function<Inode.Folder, Map<String, Inode>> entries) {
            if (from != null) {
                entries.apply(from.folder()).remove(from.name());
            }
            if (to != null) {
                entries.apply(to.folder()).put(to.name(), inode);
            }
        }

        boolean isIn(Inode folder) {
            return (from != null && from.folder() == folder) || (to != null && to.folder() == folder);
        }

        /** What it has in common with each change that must keep its order with this one. */
        List<Object> subjects() {
            return Stream.<@Nullable Object>of(inode, from, to)
                    .filter(Objects::nonNull)
                    .toList();
        }
    }

    private final Inode.Folder root = new Inode.Folder(1);
    private final List<Change> unsynced = new ArrayList<>();
    private final Deque<Long> freedNumbers = new ArrayDeque<>();
    private BiConsumer<String, byte[]> watcher = (path, content) -> {};
    private long nextNumber = 2;
    private long free = ROOMY;
    private boolean staysFull;

    /** Creates a disk on which some folders, and their parents, exist durably. */
    Disk(String... folders) {
        for (String path : folders) {
            Inode.Folder folder = root;
            for (String name : names(path)) {
                Inode child = folder.entries.computeIfAbsent(name, any -> new Inode.Folder(nextNumber++));
                folder.durableEntries.put(name, child);
                folder = (Inode.Folder) child;
            }
        }
    }

    /** Tells a watcher the path and content of each file that is linked or renamed, or truncated under another name. */
    public void watch(BiConsumer<String, byte[]> newWatcher) {
        watcher = newWatcher;
    }

    /** Returns the content of each file below a folder, by its path. */
    public Map<String, byte[]> files(String folder) {
        Map<String, byte[]> files = new TreeMap<>();
        collect(folder, find(folder), files);
        return files;
    }

    /** Durably creates files, as the restoring of a backup does. */
    public void restore(Map<String, byte[]> files) throws IOException {
        for (Map.Entry<String, byte[]> file : files.entrySet()) {
            Inode.Data data = createWithFolders(file.getKey());
            data.write(0, ByteBuffer.wrap(file.getValue()), file.getValue().length);
            data.sync();
        }
        unsynced.forEach(change -> change.apply(folder -> folder.durableEntries));
        unsynced.clear();
    }

    Inode.Data createWithFolders(String path) throws IOException {
        for (int slash = path.indexOf('/', 1); slash > 0; slash = path.indexOf('/', slash + 1)) {
            if (find(path.substring(0, slash)) == null) {
                create(path.substring(0, slash), true);
            }
        }
        create(path, false);
        return (Inode.Data) get(path);
    }

    private static void collect(String path, @Nullable Inode inode, Map<String, byte[]> files) {
        if (inode instanceof Inode.Folder folder) {
            folder.entries.forEach((name, child) -> collect(path + "/" + name, child, files));
        } else if (inode instanceof Inode.Data file) {
            files.put(path, file.read(0, file.length()));
        }
    }

    /**
     * Lets another program take all but some bytes of the space.
     *
     * @param greedy whether that program also takes whatever is freed later
     */
    public void fill(long bytesLeft, boolean greedy) {
        free = bytesLeft;
        staysFull = greedy;
    }

    public void makeRoom() {
        fill(ROOMY, false);
    }

    long free() {
        return free;
    }

    @Nullable
    Inode find(String path) {
        Inode inode = root;
        for (String name : names(path)) {
            inode = inode instanceof Inode.Folder folder ? folder.entries.get(name) : null;
        }
        return inode;
    }

    Inode get(String path) throws IOException {
        Inode inode = find(path);
        if (inode == null) {
            throw new NoSuchFileException(path);
        }
        return inode;
    }

    List<String> list(String path) throws IOException {
        if (get(path) instanceof Inode.Folder folder) {
            return List.copyOf(folder.entries.keySet());
        }
        throw new NotDirectoryException(path);
    }

    /** Like ext4, it gives a new file the number of one that was just deleted. */
    void create(String path, boolean isFolder) throws IOException {
        Slot slot = vacantSlot(path);
        if (free == 0) {
            throw noSpace(path);
        }
        long number = freedNumbers.isEmpty() ? nextNumber++ : freedNumbers.pop();
        change(new Change(isFolder ? new Inode.Folder(number) : new Inode.Data(number), null, slot));
    }

    void link(String path, String existing) throws IOException {
        change(new Change(get(existing), null, vacantSlot(path)));
        tellWatcher(path);
    }

    void rename(String from, String to, boolean replace) throws IOException {
        Inode inode = get(from);
        if (find(to) != inode) {
            change(new Change(inode, slot(from), replace ? slot(to) : vacantSlot(to)));
            tellWatcher(to);
        }
    }

    void delete(String path) throws IOException {
        Inode inode = get(path);
        if (inode instanceof Inode.Folder folder && !folder.entries.isEmpty()) {
            throw new DirectoryNotEmptyException(path);
        }
        change(new Change(inode, slot(path), null));
    }

    /** Writes as many of the bytes as there is room for, and fails only if there is room for none. */
    int write(String path, Inode.Data file, int position, ByteBuffer source, int count) throws IOException {
        int fitting = (int) Math.min(count, file.length() + free - position);
        if (fitting <= 0 && count > 0) {
            throw noSpace(path);
        }
        free -= Math.max(0, position + fitting - file.length());
        file.write(position, source, fitting);
        return fitting;
    }

    void truncate(Inode.Data file, int length) {
        if (length < file.length()) {
            giveBack(file.length() - length);
            file.truncate(length);
            if (file.links > 1) {
                tellWatcher(""); // One of its other names may be one that readers trust.
            }
        }
    }

    void sync(Inode inode) {
        if (inode instanceof Inode.Data file) {
            file.sync();
            return;
        }
        Deque<Change> due = new ArrayDeque<>();
        Set<Object> subjects = new HashSet<>();
        for (int i = unsynced.size() - 1; i >= 0; i--) {
            Change change = unsynced.get(i);
            if (change.isIn(inode) || !Collections.disjoint(subjects, change.subjects())) {
                subjects.addAll(change.subjects());
                due.push(unsynced.remove(i));
            }
        }
        for (Change change : due) {
            change.apply(folder -> folder.durableEntries);
            Inode changed = change.inode();
            if (changed.links + changed.descriptors == 0 && !freedNumbers.contains(changed.number)) {
                freedNumbers.push(changed.number);
            }
        }
    }

    /** Frees the space of a file that has lost its last name or descriptor. */
    void release(Inode inode) {
        if (inode.links + inode.descriptors == 0 && inode instanceof Inode.Data file) {
            giveBack(file.length());
        }
    }

    /** Keeps what was synced, and what the seed picks of the rest. No file may be open. */
    void cutPower(Random random) {
        int percentKept = 50 * random.nextInt(3);
        Set<Object> lost = new HashSet<>();
        for (Change change : unsynced) {
            if (random.nextInt(100) < percentKept && Collections.disjoint(lost, change.subjects())) {
                change.apply(folder -> folder.durableEntries);
            } else {
                lost.addAll(change.subjects());
            }
        }
        unsynced.clear();
        restore(root, new HashSet<>(), random);
    }

    private static void restore(Inode inode, Set<Inode> seen, Random random) {
        if (!seen.add(inode)) {
            inode.links++;
            return;
        }
        inode.links = 1;
        if (inode instanceof Inode.Folder folder) {
            folder.entries.clear();
            folder.entries.putAll(folder.durableEntries);
            folder.entries.values().forEach(child -> restore(child, seen, random));
        } else if (inode instanceof Inode.Data file) {
            file.cutPower(random);
        }
    }

    private void change(Change change) {
        Inode replaced = change.to() == null ? null : change.to().get();
        change.apply(folder -> folder.entries);
        unsynced.add(change);
        change.inode().links += (change.to() == null ? 0 : 1) - (change.from() == null ? 0 : 1);
        release(change.inode());
        if (replaced != null) {
            replaced.links--;
            release(replaced);
        }
    }

    private void tellWatcher(String path) {
        files(path).forEach(watcher);
    }

    private void giveBack(long bytes) {
        free += staysFull ? 0 : bytes;
    }

    private Slot slot(String path) throws IOException {
        int slash = path.lastIndexOf('/');
        if (find(path.substring(0, slash)) instanceof Inode.Folder folder) {
            return new Slot(folder, path.substring(slash + 1));
        }
        throw new NoSuchFileException(path);
    }

    private Slot vacantSlot(String path) throws IOException {
        Slot slot = slot(path);
        if (slot.get() != null) {
            throw new FileAlreadyExistsException(path);
        }
        return slot;
    }

    private static List<String> names(String path) {
        return path.length() <= 1 ? List.of() : Arrays.asList(path.substring(1).split("/", -1));
    }

    private static IOException noSpace(String path) {
        return new FileSystemException(path, null, "No space left on device");
    }
}
