package dev.millrace.bulk.output;

import dev.millrace.api.internal.Version1Output;
import dev.millrace.api.load.Data;
import dev.millrace.api.load.Output;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.PageWriter;
import dev.millrace.bulk.StoreLock;
import dev.millrace.records.Compression;
import dev.millrace.records.Formatter;
import dev.millrace.storage.Location;
import dev.millrace.storage.NewFile;
import dev.millrace.storage.Store;
import dev.millrace.storage.TruncatingStore;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;

/**
 * Stages each task under a hidden name, and renames the parts at the commit, under a lock that every load with these part
 * names takes. The store is used by one thread at a time.
 */
final class FileLoad implements Output.Load {
    /** Longer than the minute for which HDFS keeps the lease of a writer that has died. */
    private static final Duration LOCK_PATIENCE = Duration.ofMinutes(3);

    private final TruncatingStore store;
    private final PartNames names;
    private final Output.Job job;
    private final Formatter.Format format;
    private final Compression.Chain encoders;

    /** The staged files that no commit has touched, as far as this run knows. */
    private final Set<String> untouched = new HashSet<>();

    private List<String> published = List.of();

    FileLoad(
            TruncatingStore store,
            PartNames names,
            Output.Job job,
            Formatter.Format format,
            Compression.Chain encoders) {
        this.store = store;
        this.names = names;
        this.job = job;
        this.format = format;
        this.encoders = encoders;
    }

    private static String stagingPrefix(String owner) {
        return Store.HIDDEN + owner + "-part-";
    }

    @Override
    public synchronized Output.Writer open(int task) throws IOException {
        String path = names.inFolder(stagingPrefix(job.owner())
                + Long.toHexString(ThreadLocalRandom.current().nextLong()));
        NewFile file = store.create(path);
        CRC32C checksum = new CRC32C();
        OutputStream out = new BufferedOutputStream(new CheckedOutputStream(file, checksum));
        PageWriter pages = format.open(out, encoders);
        return new Output.Writer() {
            private volatile boolean hasRows;

            @Override
            public Step encode(Page page) throws IOException {
                hasRows = true;
                format.screen(page);
                return pages.encode(page);
            }

            @Override
            public void finish() throws IOException {
                pages.finish();
                out.close();
                synchronized (FileLoad.this) {
                    if (hasRows) {
                        untouched.add(path);
                    } else {
                        store.delete(path);
                    }
                    store.syncNames();
                }
            }

            @Override
            public Data report() {
                return hasRows
                        ? Part.report(path, new Store.Entry(file.identity(), file.length()), checksum.getValue())
                        : Data.NONE;
            }

            @Override
            public void close() throws IOException {
                file.abandon();
            }
        };
    }

    @Override
    public synchronized boolean holds(Data report) throws IOException {
        for (Part part : Part.of(List.of(report))) {
            if (!part.isStaged(store)) {
                return false;
            }
            untouched.add(part.staged());
        }
        return true;
    }

    @Override
    public synchronized void discardAllBut(List<Data> reports) throws IOException {
        discardAllBut(reports, store, names, job.owner());
    }

    static void discardAllBut(List<Data> reports, TruncatingStore store, PartNames names, String owner)
            throws IOException {
        Set<String> kept = Part.of(reports).stream().map(Part::name).collect(Collectors.toSet());
        for (String name : store.list(names.folder())) {
            if (name.startsWith(stagingPrefix(owner)) && !kept.contains(name)) {
                store.delete(names.inFolder(name));
            }
        }
        lock(store, names, owner).deleteStale();
    }

    @Override
    public synchronized Data commit(List<Data> reports) throws IOException {
        List<Part> parts = Part.of(reports);
        boolean isFirstTry = parts.stream().allMatch(part -> untouched.contains(part.staged()));
        untouched.clear();
        if (job.incremental() ? !parts.isEmpty() : !reports.isEmpty()) {
            try (Closeable lock = acquireLock()) {
                if (!job.incremental()) {
                    published = new ReplacingCommit(store, names, parts).commit();
                } else if (isFirstTry) {
                    published = new AddingCommit(store, names, parts).commit();
                } else {
                    published = new AddingCommit(store, names, parts)
                            .finish(reports.stream()
                                    .filter(report -> report.has(Version1Output.VERSION_1_START))
                                    .mapToLong(report -> report.number(Version1Output.VERSION_1_START))
                                    .findAny());
                }
            }
        }
        format.committed();
        return Data.NONE;
    }

    @Override
    public synchronized void rollBack(List<Data> reports) throws IOException {
        try (Closeable lock = acquireLock()) {
            new AddingCommit(store, names, Part.of(reports)).rollBack();
        }
    }

    private static StoreLock lock(TruncatingStore store, PartNames names, String owner) {
        return new StoreLock(store, names.folder(), names.digest(), owner);
    }

    private Closeable acquireLock() throws IOException {
        return lock(store, names, job.owner())
                .acquire(LOCK_PATIENCE, "another load has not ended its commit to " + names.path(0));
    }

    @Override
    public synchronized List<String> files() {
        return published.stream()
                .map(path -> (store.root().equals(Location.LOCAL) ? "" : store.root()) + path)
                .toList();
    }

    @Override
    public void close() throws IOException {
        try (store) {
            format.close();
        }
    }
}
