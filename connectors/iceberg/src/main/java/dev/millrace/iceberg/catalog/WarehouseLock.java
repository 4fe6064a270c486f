package dev.millrace.iceberg.catalog;

import static java.util.Objects.requireNonNull;

import dev.millrace.storage.LocalFiles;
import dev.millrace.storage.Location;
import dev.millrace.storage.Store;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.LockManager;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.jspecify.annotations.Nullable;

/**
 * Guards the step by which a catalog without a server commits: the rename of a table's metadata to the next version's name. On
 * the local disk that rename would replace another process's commit, and would not outlast a power cut. Iceberg creates this by its
 * name.
 */
public final class WarehouseLock implements LockManager {
    private static final Pattern VERSION = Pattern.compile("(.*/)v(\\d+)[^/]*");

    /** A process loses its lock on a file when it closes any descriptor of that file, so only one thread may have one. */
    private static final Semaphore IN_THIS_PROCESS = new Semaphore(1);

    private final StoreFileIO files = new StoreFileIO();
    private static final ThreadLocal<@Nullable FileChannel> HELD = new ThreadLocal<>();

    @Override
    public void initialize(Map<String, String> properties) {}

    /** Returns false for a lock that another has, which makes Iceberg try the commit again. */
    @Override
    public boolean acquire(String target, String source) {
        Location place = Location.parse(target);
        try {
            return (!place.root().equals(Location.LOCAL) || lock(Path.of(place.path()))) && followsAVersion(target);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private boolean lock(Path target) throws IOException {
        IN_THIS_PROCESS.acquireUninterruptibly();
        try {
            HELD.set(FileChannel.open(
                    target.resolveSibling(Store.HIDDEN + "lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE));
        } catch (IOException e) {
            IN_THIS_PROCESS.release();
            throw e;
        }
        return requireNonNull(HELD.get()).tryLock() != null;
    }

    /** Old versions are deleted, so a writer that has stalled could find its name free again, far behind the table. */
    private boolean followsAVersion(String target) {
        Matcher name = VERSION.matcher(target);
        long before = name.matches() ? Long.parseLong(name.group(2)) - 1 : 0;
        return before == 0
                || Stream.of(".metadata.json", ".gz.metadata.json", ".metadata.json.gz")
                        .anyMatch(ending -> files.newInputFile(name.group(1) + "v" + before + ending)
                                .exists());
    }

    /** Iceberg calls this also after it has failed to acquire the lock. */
    @Override
    public boolean release(String target, String source) {
        FileChannel lock = HELD.get();
        if (lock != null) {
            HELD.remove();
            try (lock) {
                LocalFiles.syncFolder(
                        LocalFiles.parent(Path.of(Location.parse(target).path())));
            } catch (IOException e) {
                throw new CommitStateUnknownException(e);
            } finally {
                IN_THIS_PROCESS.release();
            }
        }
        return true;
    }

    @Override
    public void close() {
        files.close();
    }
}
