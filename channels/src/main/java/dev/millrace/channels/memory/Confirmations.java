package dev.millrace.channels.memory;

import dev.millrace.api.Failures;
import dev.millrace.storage.LocalFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;

/**
 * The file {@code confirmed}: the ids of the prepared transactions that have been committed since the {@link CommitRecord}
 * was written. That record already holds all that such a commit stores, so the commit only writes an id in place, with one
 * sync and no rename. A torn or stale id matches no transaction, which then stays prepared. Not thread-safe.
 */
final class Confirmations {
    private static final long VERSION = 1L << 56;
    private static final int SLOT_BYTES = 16;

    private final Path folder;
    private boolean nameSynced;

    Confirmations(Path folder) {
        this.folder = folder;
    }

    private static Path file(Path folder) {
        return folder.resolve("confirmed");
    }

    /** A killed writer may have left an id unsynced, so the file is synced before the caller acts on it. */
    static Set<Long> read(Path folder) throws IOException {
        Set<Long> ids = new HashSet<>();
        if (Files.exists(file(folder))) {
            try (FileChannel file = FileChannel.open(file(folder))) {
                file.force(false);
            }
            for (ByteBuffer in = ByteBuffer.wrap(Files.readAllBytes(file(folder))); in.remaining() >= SLOT_BYTES; ) {
                long version = in.getLong();
                long id = in.getLong();
                if (version == VERSION) {
                    ids.add(id);
                }
            }
        }
        return ids;
    }

    /** Durably stores an id. The slot is the transaction's place among those that the commit record lists. */
    void write(int slot, long id) throws IOException {
        try (FileChannel file = LocalFiles.openPrivate(file(folder))) {
            ByteBuffer bytes =
                    ByteBuffer.allocate(SLOT_BYTES).putLong(VERSION).putLong(id).flip();
            while (bytes.hasRemaining()) {
                file.write(bytes, (long) slot * SLOT_BYTES + bytes.position());
            }
            file.force(false);
        } catch (IOException e) {
            throw Failures.naming(file(folder), e);
        }
        if (!nameSynced) {
            LocalFiles.syncFolder(folder);
            nameSynced = true;
        }
    }
}
