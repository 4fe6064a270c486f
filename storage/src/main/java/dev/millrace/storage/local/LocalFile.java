package dev.millrace.storage.local;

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
import java.util.zip.CRC32C;

/** A file being written on the local disk. */
final class LocalFile extends TruncatableFile {
    /** The JDK copies each read or write through a native buffer of its size, and keeps that buffer. */
    static final int MAX_TRANSFER = 256 << 10;

    /** After this many bytes without a sync, one begins beside the writing, so that the last has little left to do. */
    private static final long EARLY_SYNC = 24 << 20;

    private final Path folder;
    private final String identity;
    private final FileChannel channel;

    /** Ends with the last bytes that were written. */
    private final byte[] last = new byte[FINGERPRINTED];

    private long length;
    private long synced;
    private CompletableFuture<Void> early = CompletableFuture.completedFuture(null);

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
        // Bytes written after a truncation would pass for committed ones in recovery.
        if (channel.size() != length) {
            throw new IOException("something else changed the length of an open file in " + folder);
        }
        for (int done = 0; done < count; ) {
            done += channel.write(ByteBuffer.wrap(bytes, from + done, Math.min(MAX_TRANSFER, count - done)));
        }
        int fresh = Math.min(count, last.length);
        System.arraycopy(last, fresh, last, 0, last.length - fresh);
        System.arraycopy(bytes, from + count - fresh, last, last.length - fresh, fresh);
        length += count;
        if (length - synced >= EARLY_SYNC && early.isDone()) {
            synced = length;
            early = early.thenRunAsync(
                    this::force, work -> Threads.daemon("early sync", work).start());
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
        channel.force(false);
        synced = length;
        try {
            early.join();
        } catch (CompletionException e) {
            // The kernel reports a failed write to one sync only.
            throw new IOException("the disk did not take the file", e.getCause());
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
