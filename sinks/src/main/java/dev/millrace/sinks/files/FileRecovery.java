package dev.millrace.sinks.files;

import dev.millrace.api.Scheduler;
import dev.millrace.storage.TruncatingStore;
import dev.millrace.storage.commit.FileCommitter;
import dev.millrace.storage.commit.LocatedFile;
import dev.millrace.storage.commit.PendingFile;
import dev.millrace.storage.commit.TruncatingCommitter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the {@link FileCommitter}'s recovery with a sink's policy: committed bytes that cannot be found are logged and counted
 * as lost, and a file whose final name is taken gets the next free counter. It serves sinks without commit records, whose
 * files no other process recovers.
 */
final class FileRecovery {
    private static final Logger LOG = LoggerFactory.getLogger(FileRecovery.class);

    private final TruncatingStore store;
    private final FileProgress progress;
    private final TruncatingCommitter committer;

    /** They are reported only when recovery has succeeded, so that a retry does not count them again. */
    private final List<Runnable> reports = new ArrayList<>();

    private final Losses losses;

    FileRecovery(TruncatingStore store, FileProgress progress, Losses losses) {
        this.store = store;
        this.progress = progress;
        this.losses = losses;
        this.committer = new TruncatingCommitter(store, progress.hiddenPrefix());
    }

    void run(Scheduler scheduler) throws IOException {
        Map<LocatedFile, FileProgress.Entry> staged = new LinkedHashMap<>();
        for (FileProgress.Entry entry : progress.files()) {
            PendingFile file = entry.file();
            LocatedFile located =
                    committer.locate(List.of(file), entry.finalPaths(store)).get(0);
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
            discard(store, committer, folder);
        }
        store.syncNames();
        reports.forEach(Runnable::run);
    }

    /** Whether a crash came in the middle of a local rename, which links the final name before it removes the other. */
    private boolean hasFinalNameToo(LocatedFile staged, FileProgress.Entry entry) throws IOException {
        for (String path : entry.finalPaths(store)) {
            if (!path.equals(staged.path()) && committer.isAt(staged.file(), path)) {
                return true;
            }
        }
        return false;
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

    /** Deletes the hidden files in an announced folder. */
    static void discard(TruncatingStore store, FileCommitter committer, String folder) throws IOException {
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
        reports.add(() -> losses.add(store.root() + path, bytes, cause));
    }
}
