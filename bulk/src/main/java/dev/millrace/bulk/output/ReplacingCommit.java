package dev.millrace.bulk.output;

import dev.millrace.api.Failures;
import dev.millrace.api.load.Output;
import dev.millrace.bulk.Names;
import dev.millrace.storage.Store;
import dev.millrace.storage.TruncatingStore;
import dev.millrace.storage.commit.LocatedFile;
import dev.millrace.storage.commit.PendingFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The policy of a run without {@code -c}: the new parts replace an earlier run's in every partition, all or nothing. The caller
 * holds the destination's lock.
 *
 * <p>The old parts are renamed to hidden backups, from the last to the first. The new ones are then published in order. So the visible
 * parts never have a gap, and are never a mixture of two runs. The backups are deleted last; until then a commit that
 * cannot go on is rolled back. After a crash at any step, {@link #commit} can be called again.
 */
final class ReplacingCommit {
    private final TruncatingStore store;
    private final List<Part> parts;
    private final List<ReplacedFolder> folders = new ArrayList<>();

    ReplacingCommit(PartFolder folder, List<Part> parts) throws IOException {
        this.store = folder.store();
        this.parts = parts;
        String anyBackup = Store.HIDDEN + folder.digest() + "-old-";
        String ownBackup = anyBackup
                + Names.digest(parts.isEmpty() ? "" : parts.get(0).file().hiddenName()) + "-";
        Map<String, List<PendingFile>> byPartition = new TreeMap<>(Map.of("", new ArrayList<>()));
        folder.partitions().forEach(partition -> byPartition.put(partition, new ArrayList<>()));
        parts.forEach(part -> byPartition
                .computeIfAbsent(part.partition(), any -> new ArrayList<>())
                .add(part.file()));
        for (Map.Entry<String, List<PendingFile>> partition : byPartition.entrySet()) {
            folders.add(new ReplacedFolder(
                    folder.partition(partition.getKey()), partition.getValue(), anyBackup, ownBackup));
        }
    }

    /** Returns the paths of the new parts. */
    List<String> commit() throws IOException {
        requireAllParts();
        List<String> paths = new ArrayList<>();
        try {
            inEachFolder(ReplacedFolder::backUpOldParts);
            inEachFolder(folder -> paths.addAll(folder.publish()));
        } catch (IOException e) {
            try {
                inEachFolder(ReplacedFolder::rollBack);
            } catch (IOException also) {
                e.addSuppressed(also);
                throw e;
            }
            throw new Output.Refused(
                    "the parts could not be renamed, and the earlier output is kept: " + Failures.describe(e));
        }
        inEachFolder(ReplacedFolder::deleteBackups);
        return paths;
    }

    private void requireAllParts() throws IOException {
        Optional<LocatedFile> missing = folders.stream()
                .flatMap(folder -> folder.firstMissing().stream())
                .findFirst();
        if (missing.isPresent()) {
            // Once all parts were published, backups may have been deleted. Only in a single folder can that be ruled
            // out.
            if (isAnyHidden() || (folders.size() == 1 && folders.get(0).hasAllBackups())) {
                inEachFolder(ReplacedFolder::rollBack);
            }
            throw FileLoad.refusal(missing.get());
        }
    }

    private boolean isAnyHidden() throws IOException {
        for (Part part : parts) {
            if (store.find(part.file().hidden()).isPresent()) {
                return true;
            }
        }
        return false;
    }

    private interface Step {
        void take(ReplacedFolder folder) throws IOException;
    }

    /** Takes one step in every folder, and makes it durable before the next. */
    private void inEachFolder(Step step) throws IOException {
        for (ReplacedFolder folder : folders) {
            step.take(folder);
        }
        store.syncNames();
    }
}
