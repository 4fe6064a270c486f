package dev.millrace.storage.local;

import dev.millrace.api.Failures;
import dev.millrace.api.Threads;
import dev.millrace.storage.Store;
import dev.millrace.storage.TruncatableFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.zip.CRC32C;

/** A file being written on the local disk. */
final class LocalFile extends TruncatableFile {
    /** The JDK copies each read or write through a native buffer of its size, and keeps that buffer. */
    static final int MAX_TRANSFER = 256 << 10;

    /**
     * After this many unsynced bytes a background sync begins, so that the next {@link #sync} has little left to do. It
     * runs on a thread of the operating system, which takes no lock and waits for no other thread.
     */
    private static final long BACKGROUND_SYNC_BYTES = 24 << 20;

    private static final long WORTH_A_THREAD = 128 << 10;
    private static final Executor SYNCERS =
            Executors.newCachedThreadPool(work -> Threads.daemon("background sync", work));

    private final Path folder;
    private final String identity;
    private final FileChannel channel;

    /** Holds the last bytes that were written, aligned to its end. */
    private final byte[] last = new byte[FINGERPRINT_BYTES];

    private long length;
    private long synced;
    private CompletableFuture<Void> backgroundSync = CompletableFuture.completedFuture(null);

    LocalFile(Path folder, String identity, FileChannel channel) {
        this.folder = folder;
        this.identity = identity;
        this.channel = channel;
    }

    @Override
    public String identity() {
        return identity;
    }

    @Override
    public String fingerprint() {
        int count = (int) Math.min(length, last.length);
        CRC32C crc = new CRC32C();
        crc.update(last, last.length - count, count);
        return Long.toHexString(crc.getValue());
    }

    @Override
    public long length() {
        return length;
    }

    @Override
    public void write(byte[] bytes, int from, int count) throws IOException {
        // If another program has truncated the file, recovery would mistake the next bytes for committed ones.
        if (channel.size() != length) {
            throw new IOException("something else changed the length of an open file in " + folder);
        }
        try {
            for (int done = 0; done < count; ) {
                done += channel.write(ByteBuffer.wrap(bytes, from + done, Math.min(MAX_TRANSFER, count - done)));
            }
        } catch (IOException e) {
            throw Failures.naming(folder, e);
        }
        int fresh = Math.min(count, last.length);
        System.arraycopy(last, fresh, last, 0, last.length - fresh);
        System.arraycopy(bytes, from + count - fresh, last, last.length - fresh, fresh);
        length += count;
        syncInBackground(BACKGROUND_SYNC_BYTES);
    }

    @Override
    public void beginSync() {
        syncInBackground(WORTH_A_THREAD);
    }

    private void syncInBackground(long ifAtLeast) {
        if (length - synced >= ifAtLeast && backgroundSync.isDone()) {
            synced = length;
            backgroundSync = backgroundSync.thenRunAsync(this::force, SYNCERS);
        }
    }

    private void force() {
        try {
            channel.force(false);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void sync() throws IOException {
        try {
            channel.force(false);
        } catch (IOException e) {
            throw Failures.naming(folder, e);
        }
        synced = length;
        try {
            backgroundSync.join();
        } catch (CompletionException e) {
            // The kernel reports a failed write to only one sync, which may have been the background one.
            throw new IOException("the disk did not take a file in " + folder, e.getCause());
        }
    }

    @Override
    public boolean matches(Store.Entry entry) {
        return entry.equals(new Store.Entry(identity, length));
    }

    @Override
    public void rollBack(long committed, byte[] trailer) throws IOException {
        try (channel) {
            channel.truncate(committed).write(ByteBuffer.wrap(trailer));
            channel.force(false);
        } catch (IOException e) {
            throw Failures.naming(folder, e);
        }
    }

    @Override
    public void abandon() throws IOException {
        channel.close();
    }

    @Override
    public void close() throws IOException {
        try (channel) {
            sync();
        }
    }
}
