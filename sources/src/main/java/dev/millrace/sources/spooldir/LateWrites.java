package dev.millrace.sources.spooldir;

import dev.millrace.api.Context;
import dev.millrace.sources.files.FileStat;
import dev.millrace.storage.LocalFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps finished files open for a while, in case an undetected writer still has one open too. The bytes that such a
 * writer adds are copied to a new file of the old name, which is then read like any other.
 */
final class LateWrites implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(LateWrites.class);

    /** How long after its last change a file is watched. A deleted file takes up its space until then. */
    private static final Duration WATCH = Duration.ofMinutes(5);

    private static final int MAX_FILES = 256;

    private static final class Watched {
        final Path path;
        final FileChannel channel;
        long end;
        long changedAt;

        /** The file that takes the late bytes, as it was after the last of them. */
        @Nullable
        FileStat copy;

        Watched(FileStat file, FileChannel channel, long changedAt) {
            this.path = file.path();
            this.channel = channel;
            this.end = file.size();
            this.changedAt = changedAt;
        }
    }

    private final Context context;
    private final Deque<Watched> watched = new ArrayDeque<>();

    LateWrites(Context context) {
        this.context = context;
    }

    /** Opens a file that is about to be renamed or deleted. Closing the result ends the watch at once. */
    Closeable watch(FileStat file, long changedAt) throws IOException {
        FileChannel channel = file.openOrThrow();
        if (watched.size() == MAX_FILES) {
            release(watched.removeFirst());
        }
        Watched added = new Watched(file, channel, changedAt);
        watched.addLast(added);
        return () -> {
            watched.remove(added);
            channel.close();
        };
    }

    void check() throws IOException {
        for (Iterator<Watched> all = watched.iterator(); all.hasNext(); ) {
            Watched file = all.next();
            if (copyBack(file) && context.clock().millis() - file.changedAt > WATCH.toMillis()) {
                all.remove();
                file.channel.close();
            }
        }
    }

    /**
     * Copies the bytes that were added. Returns false if some are left, which happens while another file has the name.
     */
    private boolean copyBack(Watched file) {
        try {
            long size = file.channel.size();
            if (size <= file.end) {
                return true;
            }
            boolean continues = file.copy != null && file.copy.equals(FileStat.of(file.path));
            try (FileChannel copy = continues
                    ? FileChannel.open(file.path, StandardOpenOption.APPEND)
                    : LocalFiles.openPrivate(file.path, StandardOpenOption.CREATE_NEW)) {
                file.end += file.channel.transferTo(file.end, size - file.end, copy);
                copy.force(false);
            }
            if (!continues) {
                LocalFiles.syncFolder(LocalFiles.parent(file.path));
                LOG.warn(
                        "Source {} had finished {} when its writer went on. The rest is read as a new file; raise quietPeriod",
                        context.name(),
                        file.path);
            }
            file.copy = FileStat.of(file.path);
            file.changedAt = context.clock().millis();
            return file.end == size;
        } catch (IOException e) {
            LOG.debug("Cannot copy back what was added to {}", file.path, e);
            return false;
        }
    }

    private void release(Watched file) throws IOException {
        try (FileChannel channel = file.channel) {
            if (!copyBack(file)) {
                SpooledFile.reportLoss(
                        context, file.path, channel.size() - file.end, "they were added after it was finished");
            }
        }
    }

    @Override
    public void close() throws IOException {
        while (!watched.isEmpty()) {
            release(watched.removeFirst());
        }
    }
}
