package dev.millrace.sinks.files;

import dev.millrace.api.Deadline;
import dev.millrace.api.Metric;
import dev.millrace.api.Scheduler;
import dev.millrace.api.config.ComponentType;
import dev.millrace.api.sink.Finisher;
import dev.millrace.api.sink.Progress;
import dev.millrace.api.sink.SinkContext;
import dev.millrace.storage.Store;
import dev.millrace.storage.StoreOptions;
import dev.millrace.storage.Stores;
import dev.millrace.storage.TruncatingStore;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings a sink's files to its last commit: cuts each back and publishes it, then deletes those that were begun and
 * never committed. It touches only what is provably the sink's own, and any step can be repeated. Committed
 * bytes that it does not find are logged and counted as lost.
 */
public final class FileRecovery {
    public static final ComponentType<Finisher> TYPE = new ComponentType<>(
            Finisher.class,
            List.of(FileProgress.FORMAT),
            "Finishes the files of an hdfs or file_roll sink.",
            List.of(),
            settings -> (progress, scheduler) -> recover(
                    progress,
                    scheduler,
                    root -> Stores.open(
                            root,
                            new StoreOptions(
                                    StoreOptions.DEFAULT.callTimeout(),
                                    FileProgress.decode(progress).login()),
                            TruncatingStore.class)));

    private static final Logger LOG = LoggerFactory.getLogger(FileRecovery.class);
    private static final Duration POLL = Duration.ofMillis(100);
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private record Found(FileProgress.Committed file, String path) {}

    private final TruncatingStore store;
    private final Scheduler scheduler;

    /** The lost bytes of each file that has any. */
    private final LongSummaryStatistics losses = new LongSummaryStatistics();

    private FileRecovery(TruncatingStore store, Scheduler scheduler) {
        this.scheduler = scheduler;
        this.store = store;
    }

    /** Recovers a sink that is about to open, and counts each loss once. */
    static void recover(SinkContext context, Store.Opener<TruncatingStore> stores) throws IOException {
        LongSummaryStatistics losses = recover(context.progress(), context.scheduler(), stores);
        context.counter(Metric.LOST_FILES).inc(losses.getCount());
        context.counter(Metric.LOST_BYTES).inc(losses.getSum());
        if (!context.progress().equals(Progress.NONE)) {
            context.record(
                    FileProgress.decode(context.progress()).withFiles(List.of()).encode());
        }
    }

    private static LongSummaryStatistics recover(
            Progress progress, Scheduler scheduler, Store.Opener<TruncatingStore> stores) throws IOException {
        if (progress.equals(Progress.NONE)) {
            return new LongSummaryStatistics();
        }
        FileProgress files = FileProgress.decode(progress);
        try (TruncatingStore store = stores.open(files.root())) {
            return new FileRecovery(store, scheduler).recover(files);
        }
    }

    private LongSummaryStatistics recover(FileProgress progress) throws IOException {
        List<Found> unfinished = new ArrayList<>();
        for (FileProgress.Committed file : progress.files()) {
            Optional<String> path = locate(file);
            if (path.isPresent()) {
                unfinished.add(new Found(file, path.get()));
            } else if (file.length() > 0 && !isPublished(file)) {
                lose(file.path(file.inUse()), file.length(), "deleted, moved or replaced");
            }
        }
        cutAll(unfinished);
        for (Found found : unfinished) {
            publish(found);
        }
        for (String folder : progress.folders()) {
            deleteUncommitted(folder, progress.hiddenPrefix());
        }
        store.syncNames();
        return losses;
    }

    private void lose(String path, long bytes, String cause) {
        LOG.error("Lost {} committed bytes of {}{}: something else {} the file", bytes, store.root(), path, cause);
        losses.accept(bytes);
    }

    private void deleteUncommitted(String folder, String hiddenPrefix) throws IOException {
        try {
            for (String name : store.list(folder + "/")) {
                if (name.startsWith(hiddenPrefix)) {
                    store.delete(folder + "/" + name);
                }
            }
        } catch (IOException e) {
            // A folder is announced before the sink learns that it may not write there.
            if (store.mayWriteIn(folder + "/")) {
                throw e;
            }
        }
    }

    /** An earlier recovery may have raised the counter past names that were taken. */
    private boolean isPublished(FileProgress.Committed file) throws IOException {
        for (FileName name = file.name(); ; name = name.withCounter(name.counter() + 1)) {
            Optional<Store.Entry> entry = store.find(file.path(name));
            if (entry.isEmpty() || isOwn(file, file.path(name), entry.get())) {
                return entry.isPresent();
            }
        }
    }

    /** A file that is too short to have the fingerprint counts as truncated. Recovery cuts nothing from it. */
    private boolean isOwn(FileProgress.Committed file, String path, Store.Entry entry) throws IOException {
        return entry.identity().equals(file.identity())
                && (file.fingerprint().isEmpty()
                        || entry.length() < file.length()
                        || store.hasFingerprint(path, file.length(), file.fingerprint()));
    }

    private Optional<String> locate(FileProgress.Committed file) throws IOException {
        String hidden = file.path(file.hidden());
        String inUse = file.path(file.inUse());
        // The hidden name is looked up first: a rename that timed out may still arrive, and only goes this way.
        boolean isHidden = store.find(hidden).isPresent();
        Optional<Store.Entry> entry = store.find(inUse);
        if (entry.isPresent() && isOwn(file, inUse, entry.get())) {
            // If it has both names, the hidden one is swept away with the uncommitted files.
            return Optional.of(inUse);
        }
        return isHidden ? Optional.of(hidden) : Optional.empty();
    }

    /** Side by side, since HDFS needs a heartbeat or two for each. */
    private void cutAll(List<Found> files) throws IOException {
        Deadline deadline = scheduler.deadline(PATIENCE);
        List<Found> left = new ArrayList<>(files);
        while (true) {
            for (Iterator<Found> each = left.iterator(); each.hasNext(); ) {
                Found found = each.next();
                if (store.truncate(found.path(), found.file().length())) {
                    each.remove();
                }
            }
            if (left.isEmpty()) {
                return;
            }
            if (deadline.hasPassed()) {
                throw new IOException(
                        store.root() + left.get(0).path() + " is still being recovered; are its DataNodes up?");
            }
            scheduler.sleep(POLL);
        }
    }

    private void publish(Found found) throws IOException {
        FileProgress.Committed file = found.file();
        long length = store.find(found.path()).map(Store.Entry::length).orElse(0L);
        if (length < file.length()) {
            lose(found.path(), file.length() - length, "truncated");
            if (length == 0) {
                store.delete(found.path());
                return;
            }
        } else if (!file.trailer().isEmpty()) {
            store.append(found.path(), HexFormat.of().parseHex(file.trailer()));
        }
        FileName name = file.name();
        while (!found.path().equals(file.path(name)) && !store.rename(found.path(), file.path(name))) {
            name = name.withCounter(name.counter() + 1);
        }
        LOG.info("Finished {}{} at its last commit", store.root(), file.path(name));
    }
}
