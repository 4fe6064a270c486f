package dev.millrace.storage;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** An exclusive lock on a folder. The operating system releases it when the process ends, however it ends. */
public final class FolderLock implements Closeable {
    /**
     * The folders that this process has locked. Closing any descriptor of a file drops all of the process's locks on it,
     * so a lock file must not be opened a second time.
     */
    private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

    private final Path folder;
    private final FileChannel file;

    private FolderLock(Path folder, FileChannel file) {
        this.folder = folder;
        this.file = file;
    }

    /** Creates the folder if it is missing, and locks it or fails at once. */
    public static FolderLock acquire(Path folder) throws IOException {
        LocalFiles.createPrivateFolder(folder);
        Path real = folder.toRealPath();
        if (!HELD.add(real)) {
            throw inUse(folder);
        }
        boolean locked = false;
        try {
            FileChannel file = LocalFiles.openPrivate(real.resolve("lock"));
            locked = file.tryLock() != null;
            if (!locked) {
                file.close();
                throw inUse(folder);
            }
            return new FolderLock(real, file);
        } finally {
            if (!locked) {
                HELD.remove(real);
            }
        }
    }

    /** Whether another process holds a folder. This process must not hold it under some other path. */
    public static boolean isHeldElsewhere(Path folder) throws IOException {
        Path real = folder.toRealPath();
        if (!HELD.add(real)) {
            return false;
        }
        try (FileChannel file = FileChannel.open(real.resolve("lock"))) {
            return file.tryLock(0, Long.MAX_VALUE, true) == null;
        } finally {
            HELD.remove(real);
        }
    }

    private static IOException inUse(Path folder) {
        return new IOException(folder + " is in use by a running agent; stop that one first, or use another folder");
    }

    @Override
    public void close() throws IOException {
        if (file.isOpen()) {
            file.close();
            HELD.remove(folder);
        }
    }
}
