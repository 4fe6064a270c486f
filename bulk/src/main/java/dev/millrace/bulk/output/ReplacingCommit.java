package dev.millrace.bulk.output;

import dev.millrace.api.Failures;
import dev.millrace.api.load.Output;
import dev.millrace.bulk.Names;
import dev.millrace.storage.Store;
import dev.millrace.storage.TruncatingStore;
import dev.millrace.storage.commit.FileCommitter;
import dev.millrace.storage.commit.LocatedFile;
import dev.millrace.storage.commit.LocatedFile.State;
import dev.millrace.storage.commit.PendingFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The policy of a run without {@code -c}: the new parts replace an earlier run's, all or nothing. The caller holds the
 * destination's lock.
 *
 * <p>The old parts are renamed to hidden backups, from the last to the first. The new ones are then published in order. So the visible
 * parts never have a gap, and are never a mixture of two runs. The backups are deleted last; until then a commit that
 * cannot go on is rolled back. After a crash at any step, {@link #commit} can be called again.
 */
final class ReplacingCommit {
    private final TruncatingStore store;
    private final PartFolder folder;
    private final List<PendingFile> parts;
    private final String anyBackup;
    private final String ownBackup;

    ReplacingCommit(PartFolder folder, List<PendingFile> parts) {
        this.store = folder.store();
        this.folder = folder;
        this.parts = parts;
        anyBackup = Store.HIDDEN + folder.digest() + "-old-";
        ownBackup = anyBackup + Names.digest(parts.isEmpty() ? "" : parts.get(0).hiddenName()) + "-";
    }

    /** Returns the paths of the new parts. */
    List<String> commit() throws IOException {
        List<LocatedFile> located = new ArrayList<>();
        for (int number = 0; number < parts.size(); number++) {
            located.addAll(folder.committer().locate(List.of(parts.get(number)), List.of(folder.path(number))));
        }
        requireAllParts(located);
        List<String> paths = new ArrayList<>();
        try {
            backUpOldParts(located);
            store.syncNames();
            for (LocatedFile part : located) {
                paths.add(folder.committer().publish(part, only(folder.path(paths.size()))));
            }
            store.syncNames();
        } catch (IOException e) {
            try {
                rollBack();
            } catch (IOException also) {
                e.addSuppressed(also);
                throw e;
            }
            throw new Output.Refused(
                    "the parts could not be renamed, and the earlier output is kept: " + Failures.describe(e));
        }
        deleteBackups();
        return paths;
    }

    private static FileCommitter.Names only(String path) {
        return taken -> {
            if (taken > 0) {
                throw new IOException("something else has just made " + path);
            }
            return path;
        };
    }

    private void requireAllParts(List<LocatedFile> located) throws IOException {
        Optional<LocatedFile> missing = State.MISSING.firstIn(located);
        if (missing.isPresent()) {
            // Once all parts were published and the first backup was deleted, the old output is no longer whole.
            if (store.find(backup(0)).isPresent() || isAnyHidden()) {
                rollBack();
            }
            throw FileLoad.refusal(missing.get());
        }
    }

    private boolean isAnyHidden() throws IOException {
        for (PendingFile part : parts) {
            if (store.find(part.hidden()).isPresent()) {
                return true;
            }
        }
        return false;
    }

    private void backUpOldParts(List<LocatedFile> located) throws IOException {
        int end = folder.isNumbered() ? parts.size() : 1;
        while (folder.isNumbered() && store.find(folder.path(end)).isPresent()) {
            end++;
        }
        Set<String> folders = new HashSet<>();
        store.children(folder.folder()).stream()
                .filter(Store.Child::isFolder)
                .forEach(child -> folders.add(folder.resolve(child.name())));
        for (int number = end - 1; number >= 0; number--) {
            String path = folder.path(number);
            if (folders.contains(path)) {
                throw new IOException(path + " is a folder");
            }
            boolean isNew = number < parts.size() && located.get(number).state() == State.PUBLISHED;
            if (!isNew && store.find(path).isPresent() && !store.rename(path, backup(number))) {
                // The old part has its backup already, so this file is from another load's unfinished commit.
                store.delete(path);
            }
        }
    }

    private void rollBack() throws IOException {
        for (int number = parts.size() - 1; number >= 0; number--) {
            if (folder.committer().isAt(parts.get(number), folder.path(number))
                    && !store.rename(folder.path(number), parts.get(number).hidden())) {
                store.delete(folder.path(number));
            }
        }
        for (int number : folder.numbersAfter(ownBackup).toArray()) {
            if (!store.rename(backup(number), folder.path(number))) {
                break; // Another load's parts are there, and the old ones must not be mixed with them.
            }
        }
        store.syncNames();
    }

    /** Deletes the backups of other loads' unfinished commits too, since their output has now been replaced. */
    private void deleteBackups() throws IOException {
        store.delete(backup(0)); // This one goes first, so that its presence shows that all are there.
        for (String name : store.list(folder.folder())) {
            if (name.startsWith(anyBackup)) {
                store.delete(folder.resolve(name));
            }
        }
        store.syncNames();
    }

    private String backup(int number) {
        return folder.resolve(ownBackup + number);
    }
}
