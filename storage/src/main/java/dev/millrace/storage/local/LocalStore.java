package dev.millrace.storage.local;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.Failures;
import dev.millrace.api.WorkingFolder;
import dev.millrace.api.load.SeekableStream;
import dev.millrace.storage.LocalFiles;
import dev.millrace.storage.Location;
import dev.millrace.storage.TruncatableFile;
import dev.millrace.storage.TruncatingStore;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The local disk. The store remembers the folders that it changes, and {@link #syncNames} syncs them. */
final class LocalStore implements TruncatingStore {

    private static final char REPLACEMENT_CHARACTER = 0xfffd;
    private static final int MAX_REMEMBERED_FOLDERS = 10_000;

    private final Set<Path> durableFolders = new HashSet<>();
    private final Set<Path> changedFolders = new HashSet<>();

    @Override
    public String root() {
        return Location.LOCAL;
    }

    @Override
    public String absolute(String path) {
        return WorkingFolder.resolve(path).toString();
    }

    @Override
    public boolean allowsColon() {
        return true;
    }

    @Override
    public TruncatableFile create(String path) throws IOException {
        Path file = Path.of(path);
        createFolder(LocalFiles.parent(file));
        Files.createFile(file);
        // This follows the creation, because a folder that refuses the file may refuse a sync too.
        changedFolders.add(LocalFiles.parent(file));
        // Append mode reveals another program's truncation. Otherwise the next write would fill the gap with zeros.
        return new LocalFile(
                LocalFiles.parent(file), entry(file).identity(), FileChannel.open(file, StandardOpenOption.APPEND));
    }

    @Override
    public boolean publish(String staged, String target) throws IOException {
        Path folder = LocalFiles.parent(Path.of(target));
        if (!folder.equals(LocalFiles.parent(Path.of(staged)))) {
            createFolder(folder);
        }
        return rename(staged, target);
    }

    /** Costs a sync only for the first file in each folder. */
    private void createFolder(Path folder) throws IOException {
        if (!durableFolders.contains(folder) || !Files.isDirectory(folder)) {
            if (durableFolders.size() >= MAX_REMEMBERED_FOLDERS) {
                durableFolders.clear();
            }
            LocalFiles.createFolder(folder);
            durableFolders.add(folder);
        }
    }

    @Override
    public Optional<Entry> find(String path) throws IOException {
        try {
            return Optional.of(entry(Path.of(path)));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        }
    }

    @Override
    public List<String> list(String folder) throws IOException {
        Path path = Path.of(folder);
        if (!Files.isDirectory(path)) {
            return List.of();
        }
        List<Path> entries = LocalFiles.list(path);
        changedFolders.add(path); // A killed process may have changed it without a sync.
        return entries.stream().map(entry -> entry.getFileName().toString()).toList();
    }

    /**
     * {@code rename(2)} replaces its target, so this links and then unlinks. If a crash comes between the two, the same
     * call completes the job.
     */
    @Override
    public boolean rename(String from, String to) throws IOException {
        Path source = markChanged(from);
        Path target = markChanged(to);
        try {
            Files.createLink(target, source);
        } catch (FileSystemException e) {
            // The link may be there all the same: from before a crash, or because NFS lost the reply.
            if (!Files.exists(target) || !Files.isSameFile(source, target)) {
                // Otherwise the name is taken, or the file system has no hard links.
                return !(e instanceof FileAlreadyExistsException) && moveIfFree(source, target);
            }
        }
        Files.delete(source);
        return true;
    }

    private static boolean moveIfFree(Path source, Path target) throws IOException {
        try {
            Files.move(source, target);
            return true;
        } catch (FileAlreadyExistsException e) {
            return false;
        }
    }

    @Override
    public void delete(String path) throws IOException {
        Files.deleteIfExists(markChanged(path));
    }

    @Override
    public byte[] read(String path, int limit) throws IOException {
        if (!Files.isRegularFile(Path.of(path))) {
            throw new NoSuchFileException(path);
        }
        try (InputStream in = Files.newInputStream(Path.of(path))) {
            return in.readNBytes(limit);
        }
    }

    @Override
    public void append(String path, byte[] bytes) throws IOException {
        try {
            Files.write(Path.of(path), bytes, StandardOpenOption.APPEND, StandardOpenOption.DSYNC);
        } catch (IOException e) {
            throw Failures.naming(Path.of(path), e);
        }
    }

    @Override
    public boolean truncate(String path, long length) throws IOException {
        try (FileChannel file = FileChannel.open(Path.of(path), StandardOpenOption.WRITE)) {
            file.truncate(length).force(true);
        } catch (IOException e) {
            throw Failures.naming(Path.of(path), e);
        }
        return true;
    }

    @Override
    public void syncNames() throws IOException {
        for (Path folder : changedFolders) {
            if (Files.isDirectory(folder)) {
                LocalFiles.syncFolder(folder);
            }
        }
        changedFolders.clear();
    }

    @Override
    public void close() {}

    private Path markChanged(String path) {
        Path file = Path.of(path);
        changedFolders.add(LocalFiles.parent(file));
        return file;
    }

    private static Entry entry(Path file) throws IOException {
        Map<String, Object> attributes = Files.readAttributes(file, "unix:ino,size");
        return new Entry(String.valueOf(attributes.get("ino")), (Long) requireNonNull(attributes.get("size")));
    }

    @Override
    public List<Child> children(String folder) throws IOException {
        List<Child> children = new ArrayList<>();
        for (Path path : LocalFiles.list(Path.of(folder))) {
            // A name that is not UTF-8 does not survive as a string. It is listed anyway, so that opening it fails.
            try {
                BasicFileAttributes file = Files.readAttributes(path, BasicFileAttributes.class);
                children.add(new Child(
                        path.getFileName().toString(),
                        file.isDirectory(),
                        Files.isSymbolicLink(path),
                        file.size(),
                        file.lastModifiedTime().toMillis()));
            } catch (FileSystemException ignored) {
                // The file has just been removed, or it is a link that leads nowhere.
            }
        }
        return children;
    }

    @Override
    public SeekableStream openToRead(String path) throws IOException {
        if (path.indexOf(REPLACEMENT_CHARACTER) >= 0 && Files.notExists(Path.of(path))) {
            throw new IOException("the name of " + path + " is not UTF-8; rename it");
        }
        return new LocalInput(Path.of(path));
    }

    @Override
    public void checkWritable(String folder) throws IOException {
        if (!Files.isDirectory(Path.of(folder)) || !Files.isWritable(Path.of(folder))) {
            throw new IOException(folder + " is not a folder that this user can write in");
        }
        // Some network file systems report no sizes at all.
        File disk = new File(folder);
        if (disk.getTotalSpace() > 0 && disk.getUsableSpace() == 0) {
            throw new IOException("the disk of " + folder + " is full");
        }
    }

    @Override
    public boolean mayWriteIn(String folder) {
        Path existing = Path.of(folder);
        while (!Files.exists(existing)) {
            existing = LocalFiles.parent(existing);
        }
        return !Files.isDirectory(existing) || (Files.isWritable(existing) && Files.isExecutable(existing));
    }
}
