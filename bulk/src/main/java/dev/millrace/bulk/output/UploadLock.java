package dev.millrace.bulk.output;

import dev.millrace.api.Deadline;
import dev.millrace.api.Scheduler;
import dev.millrace.storage.Store;
import dev.millrace.storage.UploadStore;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/**
 * The lock that a load holds during its commit, on a store that has neither locks nor leases. Each contender writes a file of its
 * own, and then looks for the others'. Of two contenders, the one that looks last always sees the other, and withdraws. A file that
 * has not been renewed for a while, by the store's clock, was left by a crash.
 */
final class UploadLock implements Closeable {
    private static final Duration RENEWAL = Duration.ofSeconds(20);
    private static final Duration EXPIRY = Duration.ofMinutes(2);
    private static final Duration TIMEOUT = Duration.ofMinutes(5);
    private static final int MAX_PAUSE_MILLIS = 1000;

    private final UploadStore store;
    private final String path;
    private Deadline nextRenewal = Deadline.in(RENEWAL);

    /** Waits for the lock. No two runs of one owner overlap, so it takes over its own file at once. */
    UploadLock(UploadStore store, String folder, String name, String owner) throws IOException {
        this.store = store;
        String prefix = Store.HIDDEN + name + "-lock-";
        path = folder + prefix + owner;
        for (Deadline end = Deadline.in(TIMEOUT); !tryAcquire(folder, prefix, prefix + owner); ) {
            close();
            if (end.hasPassed()) {
                throw new IOException("another load has not ended its commit to " + store.root() + folder);
            }
            Scheduler.system()
                    .sleep(Duration.ofMillis(ThreadLocalRandom.current().nextInt(MAX_PAUSE_MILLIS)));
        }
    }

    private boolean tryAcquire(String folder, String prefix, String own) throws IOException {
        store.create(path).close();
        nextRenewal = Deadline.in(RENEWAL);
        List<Store.Child> all = store.children(folder, prefix);
        long now = all.stream().mapToLong(Store.Child::modified).max().orElse(0);
        boolean isFree = true;
        for (Store.Child other : all) {
            if (now - other.modified() > EXPIRY.toMillis()) {
                store.delete(folder + other.name());
            } else {
                isFree &= other.name().equals(own);
            }
        }
        return isFree;
    }

    /** Must be called between the steps of a long commit. Any thread may call it. */
    synchronized void keep() throws IOException {
        if (nextRenewal.hasPassed()) {
            if (store.find(path).isEmpty()) {
                throw new IOException("this load has stalled, and another has taken its lock " + store.root() + path);
            }
            store.create(path).close();
            nextRenewal = Deadline.in(RENEWAL);
        }
    }

    @Override
    public void close() throws IOException {
        store.delete(path);
    }
}
