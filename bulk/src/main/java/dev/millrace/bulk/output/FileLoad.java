package dev.millrace.bulk.output;

import dev.millrace.api.internal.Version1Output;
import dev.millrace.api.load.Compression;
import dev.millrace.api.load.Data;
import dev.millrace.api.load.Formatter;
import dev.millrace.api.load.Output;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.PageWriter;
import dev.millrace.bulk.StoreLock;
import dev.millrace.storage.Location;
import dev.millrace.storage.Store;
import dev.millrace.storage.TruncatingStore;
import dev.millrace.storage.commit.FileCommitter;
import dev.millrace.storage.commit.LocatedFile;
import dev.millrace.storage.commit.PendingFile;
import dev.millrace.storage.commit.WholeFile;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * One run of the file output. Each task stages a part with the {@link FileCommitter}, and the commit publishes the parts
 * under a lock that every load with these part names takes. The methods are synchronized because only one thread at a time
 * may use the store.
 */
final class FileLoad implements Output.Load {
    /** Longer than the minute for which HDFS keeps the lease of a writer that has died. */
    private static final Duration LOCK_PATIENCE = Duration.ofMinutes(3);

    private final TruncatingStore store;
    private final FileCommitter committer;
    private final PartNames names;
    private final Output.Job job;
    private final Formatter.Format format;
    private final Compression encoders;

    /** The staged files that no commit has touched, as far as this run knows. */
    private final Set<String> untouched = new HashSet<>();

    private List<String> published = List.of();

    FileLoad(TruncatingStore store, PartNames names, Output.Job job, Formatter.Format format, Compression encoders) {
        this.store = store;
        this.committer = committer(store, job.owner());
        this.names = names;
        this.job = job;
        this.format = format;
        this.encoders = encoders;
    }

    private static FileCommitter committer(TruncatingStore store, String owner) {
        return new FileCommitter(store, Store.HIDDEN + owner + "-part-");
    }

    static Output.Refused refusal(LocatedFile missing) {
        return new Output.Refused("something else deleted, moved or changed " + missing.path());
    }

    @Override
    public synchronized Output.Writer open(int task) throws IOException {
        WholeFile file = committer.stage(names.folder());
        PageWriter pages = format.open(file.out(), encoders);
        return new Output.Writer() {
            private volatile boolean hasRows;

            @Override
            public Step encode(Page page) throws IOException {
                hasRows = true;
                return pages.encode(page);
            }

            @Override
            public void finish() throws IOException {
                pages.finish();
                file.close();
                synchronized (FileLoad.this) {
                    if (hasRows) {
                        untouched.add(file.hidden());
                    } else {
                        store.delete(file.hidden());
                    }
                    store.syncNames();
                }
            }

            @Override
            public Data report() {
                return hasRows ? PartReport.encode(file.describe()) : Data.NONE;
            }

            @Override
            public void close() throws IOException {
                file.abandon();
            }
        };
    }

    @Override
    public synchronized boolean holds(Data report) throws IOException {
        for (LocatedFile part : committer.locate(PartReport.decode(List.of(report)), List.of())) {
            if (part.state() == LocatedFile.State.MISSING) {
                return false;
            }
            untouched.add(part.path());
        }
        return true;
    }

    @Override
    public synchronized void discardAllBut(List<Data> reports) throws IOException {
        discardAllBut(reports, store, names, job.owner());
    }

    static void discardAllBut(List<Data> reports, TruncatingStore store, PartNames names, String owner)
            throws IOException {
        Set<String> kept =
                PartReport.decode(reports).stream().map(PendingFile::hiddenName).collect(Collectors.toSet());
        committer(store, owner).discard(names.folder(), kept);
        lock(store, names, owner).deleteStale();
    }

    @Override
    public synchronized Data commit(List<Data> reports) throws IOException {
        List<PendingFile> parts = PartReport.decode(reports);
        boolean isFirstTry = parts.stream().allMatch(part -> untouched.contains(part.hidden()));
        untouched.clear();
        if (job.incremental() ? !parts.isEmpty() : !reports.isEmpty()) {
            try (Closeable lock = acquireLock()) {
                if (!job.incremental()) {
                    published = new ReplacingCommit(store, committer, names, parts).commit();
                } else if (isFirstTry) {
                    published = new AddingCommit(store, committer, names, parts).commit();
                } else {
                    published = new AddingCommit(store, committer, names, parts)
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
            new AddingCommit(store, committer, names, PartReport.decode(reports)).rollBack();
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
