package dev.millrace.simulator.machine;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.FileSystem;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.WatchEvent;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import org.jspecify.annotations.Nullable;

/**
 * A path of the JVM's default file system. The host's path gives it its syntax.
 *
 * <p>Paths that different processes made are never equal. The agent lists its locked folders in static sets, and this way
 * an entry means nothing once its process has died, as if each process had a JVM of its own.
 */
final class SimulatedPath implements Path {
    private final SimulatedFileSystem fileSystem;
    private final Path host;
    private final long process = Mounts.processId();

    SimulatedPath(SimulatedFileSystem fileSystem, Path host) {
        this.fileSystem = fileSystem;
        this.host = host;
    }

    static Path onHost(Path path) {
        return path instanceof SimulatedPath simulated ? simulated.host : path;
    }

    /** The name by which a simulated disk knows the path, or null if the path is the host's. */
    static @Nullable String simulated(Path path) {
        return Mounts.isSimulated(path.toString()) ? onHost(path).normalize().toString() : null;
    }

    @Override
    public Path toRealPath(LinkOption... options) throws IOException {
        if (simulated(this) == null) {
            return fileSystem.wrap(host.toRealPath(options));
        }
        fileSystem.provider().checkAccess(this);
        return normalize();
    }

    @Override
    public File toFile() {
        if (simulated(this) != null) {
            Mounts.machine().fail("java.io.File would bypass the simulated disk for " + this);
        }
        return host.toFile();
    }

    private @Nullable Path wrapIfPresent(@Nullable Path path) {
        return path == null ? null : fileSystem.wrap(path);
    }

    @Override
    public FileSystem getFileSystem() {
        return fileSystem;
    }

    @Override
    public boolean isAbsolute() {
        return host.isAbsolute();
    }

    @Override
    public @Nullable Path getRoot() {
        return wrapIfPresent(host.getRoot());
    }

    @Override
    public @Nullable Path getFileName() {
        return wrapIfPresent(host.getFileName());
    }

    @Override
    public @Nullable Path getParent() {
        return wrapIfPresent(host.getParent());
    }

    @Override
    public int getNameCount() {
        return host.getNameCount();
    }

    @Override
    public Path getName(int index) {
        return fileSystem.wrap(host.getName(index));
    }

    @Override
    public Path subpath(int from, int to) {
        return fileSystem.wrap(host.subpath(from, to));
    }

    @Override
    public boolean startsWith(Path other) {
        return host.startsWith(onHost(other));
    }

    @Override
    public boolean endsWith(Path other) {
        return host.endsWith(onHost(other));
    }

    @Override
    public Path normalize() {
        return fileSystem.wrap(host.normalize());
    }

    @Override
    public Path toAbsolutePath() {
        return fileSystem.wrap(host.toAbsolutePath());
    }

    @Override
    public Path resolve(Path other) {
        return fileSystem.wrap(host.resolve(onHost(other)));
    }

    @Override
    public Path relativize(Path other) {
        return fileSystem.wrap(host.relativize(onHost(other)));
    }

    @Override
    public URI toUri() {
        return host.toUri();
    }

    @Override
    public int compareTo(Path other) {
        return host.compareTo(onHost(other));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SimulatedPath path && host.equals(path.host) && process == path.process;
    }

    @Override
    public int hashCode() {
        return host.hashCode();
    }

    @Override
    public String toString() {
        return host.toString();
    }

    @Override
    public WatchKey register(WatchService watcher, WatchEvent.Kind<?>[] events, WatchEvent.Modifier... modifiers) {
        throw new UnsupportedOperationException();
    }
}
