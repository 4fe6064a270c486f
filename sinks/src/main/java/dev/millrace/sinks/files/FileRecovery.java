package dev.millrace.sinks.files;

import dev.millrace.api.Counter;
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
import dev.millrace.storage.commit.FileCommitter;
import dev.millrace.storage.commit.LocatedFile;
import dev.millrace.storage.commit.PendingFile;
import dev.millrace.storage.commit.TruncatingCommitter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the {@link FileCommitter}'s recovery with a sink's policy: committed bytes that cannot be found are logged and counted
 * as lost, and a file whose final name is taken gets the next free counter.
 */
public final class FileRecovery {
    public static final ComponentType<Finisher> TYPE = new ComponentType<>(
            Finisher.class,
            List.of(ProgressFormat.VERSION_1),
            "Finishes the files of an hdfs or file_roll sink.",
            List.of(),
            settings -> FileRecovery::finish);

    private static final Logger LOG = LoggerFactory.getLogger(FileRecovery.class);

    private final TruncatingStore store;
    private final FileProgress progress;
    private final TruncatingCommitter committer;

    /** The number of lost bytes of each file that has lost any. */
    private final LongSummaryStatistics losses = new LongSummaryStatistics();

    private FileRecovery(TruncatingStore store, FileProgress progress) {
        this.store = store;
        this.progress = progress;
        this.committer = new TruncatingCommitter(store, progress.hiddenPrefix());
    }

    /** Recovers a sink that is about to open, and returns the state of its markers. */
    static Markers.State recover(SinkContext context, Store.Opener<TruncatingStore> stores) throws IOException {
        Counter lostFiles = context.counter(Metric.LOST_FILES);
        Counter lostBytes = context.counter(Metric.LOST_BYTES);
        if (context.progress().equals(Progress.NONE)) {
            return new Markers.State(Map.of(), Long.MIN_VALUE);
        }
        FileProgress progress = ProgressFormat.decode(context.progress());
        try (TruncatingStore store = stores.open(progress.root())) {
            LongSummaryStatistics losses = new FileRecovery(store, progress).run(context.scheduler());
            lostFiles.inc(losses.getCount());
            lostBytes.inc(losses.getSum());
        }
        // Dropping the files from the progress keeps the next recovery from counting a loss again.
        context.record(ProgressFormat.encode(progress.withFiles(List.of())));
        return progress.markers();
    }

    /** Recovers a sink that has left the config, with the login that its progress names. */
    private static void finish(Progress stored, Scheduler scheduler) throws IOException {
        FileProgress progress = ProgressFormat.decode(stored);
        StoreOptions options = new StoreOptions(StoreOptions.DEFAULT.callTimeout(), progress.login());
        try (TruncatingStore store = Stores.open(progress.root(), options, TruncatingStore.class)) {
            new FileRecovery(store, progress).run(scheduler);
        }
    }

    private LongSummaryStatistics run(Scheduler scheduler) throws IOException {
        Map<LocatedFile, FileProgress.Entry> staged = new LinkedHashMap<>();
        for (FileProgress.Entry entry : progress.files()) {
            PendingFile file = entry.file();
            LocatedFile located =
                    committer.locate(List.of(file), finalPaths(entry)).get(0);
            if (located.state() == LocatedFile.State.STAGED && hasFinalNameToo(located, entry)) {
                // Readers may have it already, so its trailer must not be truncated and appended once more.
                publish(located, entry, null);
            } else if (located.state() == LocatedFile.State.STAGED) {
                staged.put(located, entry);
            } else if (located.state() == LocatedFile.State.MISSING && file.length() > 0) {
                countLoss(file.inUse(), file.length(), "deleted, moved or replaced");
            }
        }
        Map<LocatedFile, Long> tooShort = committer.truncate(List.copyOf(staged.keySet()), scheduler);
        for (Map.Entry<LocatedFile, FileProgress.Entry> each : staged.entrySet()) {
            publish(each.getKey(), each.getValue(), tooShort.get(each.getKey()));
        }
        for (String folder : progress.folders()) {
            discard(folder);
        }
        store.syncNames();
        return losses;
    }

    /** Whether a crash came in the middle of a local rename, which links the final name before it removes the other. */
    private boolean hasFinalNameToo(LocatedFile staged, FileProgress.Entry entry) throws IOException {
        for (String path : finalPaths(entry)) {
            if (!path.equals(staged.path()) && committer.isAt(staged.file(), path)) {
                return true;
            }
        }
        return false;
    }

    /** An earlier recovery may have raised the counter past names that were taken, so this goes on to the first free one. */
    private List<String> finalPaths(FileProgress.Entry entry) throws IOException {
        List<String> paths = new ArrayList<>();
        do {
            paths.add(entry.finalPath(paths.size()));
        } while (store.find(paths.get(paths.size() - 1)).isPresent());
        return paths;
    }

    /** Publishes what is left of a file. The last argument is its length if something else has truncated it. */
    private void publish(LocatedFile located, FileProgress.Entry entry, @Nullable Long remaining) throws IOException {
        if (remaining != null) {
            countLoss(located.path(), located.file().length() - remaining, "truncated");
            if (remaining == 0) {
                store.delete(located.path());
                return;
            }
        }
        String path = committer.publish(located, entry::finalPath);
        LOG.info("Finished {}{} at its last commit", store.root(), path);
    }

    private void discard(String folder) throws IOException {
        try {
            committer.discard(folder, List.of());
        } catch (IOException e) {
            // A folder is announced before the sink learns that it may not write there.
            if (store.mayWriteIn(folder + "/")) {
                throw e;
            }
        }
    }

    private void countLoss(String path, long bytes, String cause) {
        LOG.error("Lost {} committed bytes of {}{}: something else {} the file", bytes, store.root(), path, cause);
        losses.accept(bytes);
    }
}
