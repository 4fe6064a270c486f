package dev.millrace.simulator.machine;

import static dev.millrace.simulator.machine.SimulatedPath.onHost;
import static dev.millrace.simulator.machine.SimulatedPath.simulated;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.URI;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.AccessMode;
import java.nio.file.CopyOption;
import java.nio.file.DirectoryStream;
import java.nio.file.FileStore;
import java.nio.file.FileSystem;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.FileAttributeView;
import java.nio.file.spi.FileSystemProvider;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The default file system provider of a simulating JVM. Calls for simulated paths go to the running {@link Machine}. The
 * others, such as those that load classes, go to the host.
 */
public final class SimulatedProvider extends FileSystemProvider {
    private final FileSystemProvider host;
    private final SimulatedFileSystem fileSystem;

    /** The JVM calls this when {@code java.nio.file.spi.DefaultFileSystemProvider} names the class. */
    public SimulatedProvider(FileSystemProvider host) {
        this.host = host;
        fileSystem = new SimulatedFileSystem(this, host.getFileSystem(URI.create("file:///")));
    }

    @Override
    public FileChannel newFileChannel(Path path, Set<? extends OpenOption> options, FileAttribute<?>... attributes)
            throws IOException {
        String name = simulated(path);
        return name == null
                ? host.newFileChannel(onHost(path), options, attributes)
                : OpenFile.open(Mounts.machine(), name, options);
    }

    @Override
    public SeekableByteChannel newByteChannel(
            Path path, Set<? extends OpenOption> options, FileAttribute<?>... attributes) throws IOException {
        return newFileChannel(path, options, attributes);
    }

    @Override
    public DirectoryStream<Path> newDirectoryStream(Path folder, DirectoryStream.Filter<? super Path> filter)
            throws IOException {
        List<Path> entries = new ArrayList<>();
        for (String name : list(folder)) {
            if (filter.accept(folder.resolve(name))) {
                entries.add(folder.resolve(name));
            }
        }
        return new DirectoryStream<>() {
            @Override
            public Iterator<Path> iterator() {
                return entries.iterator();
            }

            @Override
            public void close() {}
        };
    }

    private List<String> list(Path folder) throws IOException {
        String name = simulated(folder);
        List<String> names = new ArrayList<>();
        if (name == null) {
            try (DirectoryStream<Path> entries = Files.newDirectoryStream(onHost(folder))) {
                entries.forEach(entry -> names.add(entry.getFileName().toString()));
            }
        } else {
            Mounts.machine()
                    .call(Faults.Call.LIST, name, () -> names.addAll(disk(name).list(name)));
        }
        return names;
    }

    @Override
    public void createDirectory(Path path, FileAttribute<?>... attributes) throws IOException {
        String name = simulated(path);
        if (name == null) {
            host.createDirectory(onHost(path), attributes);
        } else {
            Mounts.machine().call(Faults.Call.CREATE, name, () -> disk(name).create(name, true));
        }
    }

    @Override
    public void createLink(Path link, Path existing) throws IOException {
        String name = requireNonNull(simulated(link));
        Mounts.machine().call(Faults.Call.LINK, name, () -> disk(name).link(name, requireNonNull(simulated(existing))));
    }

    @Override
    public void delete(Path path) throws IOException {
        String name = simulated(path);
        if (name == null) {
            host.delete(onHost(path));
        } else {
            Mounts.machine().call(Faults.Call.DELETE, name, () -> disk(name).delete(name));
        }
    }

    @Override
    public void move(Path source, Path target, CopyOption... options) throws IOException {
        String name = simulated(target);
        if (name == null) {
            host.move(onHost(source), onHost(target), options);
        } else {
            boolean replace = options.length > 0; // Both ATOMIC_MOVE and REPLACE_EXISTING replace the target.
            Mounts.machine()
                    .call(
                            Faults.Call.RENAME,
                            name,
                            () -> disk(name).rename(requireNonNull(simulated(source)), name, replace));
        }
    }

    @Override
    public boolean isSameFile(Path one, Path other) throws IOException {
        String name = simulated(one);
        return name == null
                ? host.isSameFile(onHost(one), onHost(other))
                : inode(name) == inode(requireNonNull(simulated(other)));
    }

    @Override
    public FileStore getFileStore(Path path) throws IOException {
        checkAccess(path);
        String name = simulated(path);
        return name == null ? host.getFileStore(onHost(path)) : new Space(disk(name));
    }

    @Override
    public void checkAccess(Path path, AccessMode... modes) throws IOException {
        String name = simulated(path);
        if (name == null) {
            host.checkAccess(onHost(path), modes);
        } else {
            inode(name);
        }
    }

    @Override
    public <A extends BasicFileAttributes> A readAttributes(Path path, Class<A> type, LinkOption... options)
            throws IOException {
        String name = simulated(path);
        return name == null ? host.readAttributes(onHost(path), type, options) : type.cast(Attributes.of(inode(name)));
    }

    @Override
    public Map<String, Object> readAttributes(Path path, String names, LinkOption... options) throws IOException {
        String name = simulated(path);
        return name == null
                ? host.readAttributes(onHost(path), names, options)
                : Attributes.of(inode(name)).unixView();
    }

    @Override
    public <V extends FileAttributeView> @Nullable V getFileAttributeView(
            Path path, Class<V> type, LinkOption... options) {
        return simulated(path) == null ? host.getFileAttributeView(onHost(path), type, options) : null;
    }

    private static Disk disk(String path) {
        return Mounts.machine().disk(path);
    }

    private static Inode inode(String path) throws IOException {
        Mounts.machine().process().checkAlive();
        return disk(path).get(path);
    }

    @Override
    public String getScheme() {
        return "file";
    }

    @Override
    public FileSystem getFileSystem(URI uri) {
        return fileSystem;
    }

    @Override
    public Path getPath(URI uri) {
        return fileSystem.wrap(host.getPath(uri));
    }

    @Override
    public FileSystem newFileSystem(URI uri, Map<String, ?> environment) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void copy(Path source, Path target, CopyOption... options) {
        throw new UnsupportedOperationException();
    }

    @Override
    public boolean isHidden(Path path) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void setAttribute(Path path, String attribute, Object value, LinkOption... options) {
        throw new UnsupportedOperationException();
    }
}
