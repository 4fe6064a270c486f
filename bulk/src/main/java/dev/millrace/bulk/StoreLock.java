package dev.millrace.bulk;

import dev.millrace.api.Deadline;
import dev.millrace.storage.Location;
import dev.millrace.storage.NewFile;
import dev.millrace.storage.Store;
import dev.millrace.storage.TruncatingStore;
import java.io.Closeable;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * A lock between processes, on the local disk or on HDFS, that does not outlast its holder and leaves no file behind.
 *
 * <p>Each contender makes a file with a name of its own and holds it: locally with a file lock, and on HDFS with the
 * writer's lease. It then looks at the others' files. If one of them is held, it withdraws and tries again. Of two
 * contenders, the one that looks last always sees the other. A file that nobody holds was left by a crash, and is deleted.
 */
public final class StoreLock {
    private static final int MAX_PAUSE_MILLIS = 200;

    private final TruncatingStore store;
    private final String folder;
    private final String prefix;
    private final String ownPrefix;

    /**
     * Describes a lock without taking it.
     *
     * @param name is the same for all who exclude each other
     * @param owner the load that asks. No two runs of it may ask for one lock on HDFS at once, so a file that it finds
     *     there under its own name is stale, and it need not wait a minute for the lease to expire.
     */
    public StoreLock(TruncatingStore store, String folder, String name, String owner) {
        this.store = store;
        this.folder = folder;
        prefix = Store.HIDDEN + name + "-lock-";
        ownPrefix = prefix + owner + "-";
    }

    /** Takes the lock, or fails with that message if another still has it after that time. */
    public Closeable acquire(Duration timeout, String refusal) throws IOException {
        Deadline deadline = Deadline.in(timeout);
        while (true) {
            String name =
                    ownPrefix + Long.toHexString(ThreadLocalRandom.current().nextLong());
            Closeable lockFile = createHeld(path(name));
            Optional<String> holder;
            boolean won = false;
            try {
                holder = otherHolder(name);
                // A contender may have deleted the file in the moment before it was held.
                won = holder.isEmpty() && store.find(path(name)).isPresent();
            } finally {
                if (!won) {
                    lockFile.close();
                }
            }
            if (won) {
                return lockFile;
            }
            if (holder.isPresent() && deadline.hasPassed()) {
                throw new IOException(refusal + "; it holds " + holder.get());
            }
            LockSupport.parkNanos(
                    TimeUnit.MILLISECONDS.toNanos(ThreadLocalRandom.current().nextInt(MAX_PAUSE_MILLIS)));
        }
    }

    /** Deletes the files that this owner's crashed runs have left. */
    public void deleteStale() throws IOException {
        for (String name : store.list(folder)) {
            if (name.startsWith(ownPrefix)) {
                deleteIfStale(name);
            }
        }
    }

    private boolean deleteIfStale(String name) throws IOException {
        return isLocal() ? deleteIfUnlocked(name) : deleteIfNotLeased(name);
    }

    private Closeable createHeld(String path) throws IOException {
        NewFile file = store.create(path);
        Closeable held = isLocal() ? lockLocally(file, path) : file;
        return () -> {
            held.close();
            store.delete(path);
        };
    }

    private static Closeable lockLocally(NewFile file, String path) throws IOException {
        file.abandon();
        FileChannel channel = FileChannel.open(Path.of(path), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        try {
            while (!tryLock(channel, false)) {
                Thread.onSpinWait(); // A contender is testing the file, which takes an instant.
            }
            return channel;
        } catch (IOException e) {
            try (channel) {
                throw e;
            }
        }
    }

    private Optional<String> otherHolder(String ownName) throws IOException {
        for (String name : store.list(folder)) {
            if (name.startsWith(prefix) && !name.equals(ownName) && !deleteIfStale(name)) {
                return Optional.of(path(name));
            }
        }
        return Optional.empty();
    }

    private boolean deleteIfUnlocked(String name) throws IOException {
        try (FileChannel channel = FileChannel.open(Path.of(path(name)))) {
            if (!tryLock(channel, true)) {
                return false;
            }
            store.delete(path(name));
            return true;
        } catch (NoSuchFileException released) {
            return true;
        }
    }

    private static boolean tryLock(FileChannel channel, boolean shared) throws IOException {
        try {
            return channel.tryLock(0, Long.MAX_VALUE, shared) != null;
        } catch (OverlappingFileLockException heldInThisProcess) {
            return false;
        }
    }

    /** The NameNode refuses an append for as long as the file's writer renews its lease. */
    private boolean deleteIfNotLeased(String name) throws IOException {
        try {
            if (!name.startsWith(ownPrefix)) {
                store.append(path(name), new byte[0]);
            }
        } catch (FileNotFoundException released) {
            return true;
        } catch (IOException leased) {
            return false;
        }
        store.delete(path(name));
        return true;
    }

    private boolean isLocal() {
        return store.root().equals(Location.LOCAL);
    }

    private String path(String name) {
        return folder + "/" + name;
    }
}
