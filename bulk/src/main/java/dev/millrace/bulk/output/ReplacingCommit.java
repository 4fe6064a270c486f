package dev.millrace.bulk.output;

import dev.millrace.api.Failures;
import dev.millrace.api.load.Output;
import dev.millrace.bulk.Names;
import dev.millrace.storage.Store;
import dev.millrace.storage.TruncatingStore;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Puts new parts in the place of an earlier run's. The caller holds the destination's lock.
 *
 * <p>The old parts are renamed to hidden backups, last first. The new ones are then renamed, first first. So the visible
 * parts never have a gap, and are never a mixture of two runs. The backups are deleted last; until then a commit that
 * cannot go on is rolled back. After a crash at any step, {@link #commit} can be called again.
 */
final class ReplacingCommit {
    private final TruncatingStore store;
    private final PartNames names;
    private final List<Part> parts;
    private final String anyBackup;
    private final String ownBackup;

    ReplacingCommit(TruncatingStore store, PartNames names, List<Part> parts) {
        this.store = store;
        this.names = names;
        this.parts = parts;
        anyBackup = Store.HIDDEN + names.digest() + "-old-";
        ownBackup = anyBackup + Names.digest(parts.isEmpty() ? "" : parts.get(0).name()) + "-";
    }

    /** Gives the paths of the new parts. */
    List<String> commit() throws IOException {
        Set<Integer> published = published();
        requireAllParts(published);
        try {
            backUpOldParts(published);
            store.syncNames();
            for (int number = 0; number < parts.size(); number++) {
                if (published.contains(number)) {
                    store.delete(parts.get(number).staged()); // A local rename that was cut short leaves both names.
                } else if (!store.rename(parts.get(number).staged(), names.path(number))) {
                    throw new IOException("something else has just made " + names.path(number));
                }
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
        return IntStream.range(0, parts.size()).mapToObj(names::path).toList();
    }

    private Set<Integer> published() throws IOException {
        Set<Integer> published = new HashSet<>();
        for (int number = 0; number < parts.size(); number++) {
            if (parts.get(number).isAt(store, names.path(number))) {
                published.add(number);
            }
        }
        return published;
    }

    private void requireAllParts(Set<Integer> published) throws IOException {
        for (int number = 0; number < parts.size(); number++) {
            if (!published.contains(number) && !parts.get(number).isStaged(store)) {
                // Once the first backup has been deleted, the old output is no longer whole.
                if (store.find(backup(0)).isPresent() || isAnyStaged()) {
                    rollBack();
                }
                throw new Output.Refused("something else deleted, moved or changed "
                        + parts.get(number).staged());
            }
        }
    }

    private boolean isAnyStaged() throws IOException {
        for (Part part : parts) {
            if (store.find(part.staged()).isPresent()) {
                return true;
            }
        }
        return false;
    }

    private void backUpOldParts(Set<Integer> published) throws IOException {
        int end = names.isNumbered() ? parts.size() : 1;
        while (names.isNumbered() && store.find(names.path(end)).isPresent()) {
            end++;
        }
        Set<String> folders = new HashSet<>();
        store.children(names.folder()).stream()
                .filter(Store.Child::isFolder)
                .forEach(child -> folders.add(names.inFolder(child.name())));
        for (int number = end - 1; number >= 0; number--) {
            String path = names.path(number);
            if (folders.contains(path)) {
                throw new IOException(path + " is a folder");
            }
            if (!published.contains(number) && store.find(path).isPresent() && !store.rename(path, backup(number))) {
                // The old part has its backup already, so this file is from another load's unfinished commit.
                store.delete(path);
            }
        }
    }

    private void rollBack() throws IOException {
        for (int number = parts.size() - 1; number >= 0; number--) {
            if (parts.get(number).isAt(store, names.path(number))
                    && !store.rename(names.path(number), parts.get(number).staged())) {
                store.delete(names.path(number));
            }
        }
        List<Integer> backups = store.list(names.folder()).stream()
                .filter(name -> name.startsWith(ownBackup))
                .map(name -> Integer.valueOf(name.substring(ownBackup.length())))
                .sorted()
                .toList();
        for (int number : backups) {
            if (!store.rename(backup(number), names.path(number))) {
                break; // Another load's parts are there, and the old ones must not be mixed with them.
            }
        }
        store.syncNames();
    }

    /** Those of other loads' unfinished commits go too, since their output has now been replaced. */
    private void deleteBackups() throws IOException {
        store.delete(backup(0));
        for (String name : store.list(names.folder())) {
            if (name.startsWith(anyBackup)) {
                store.delete(names.inFolder(name));
            }
        }
        store.syncNames();
    }

    private String backup(int number) {
        return names.inFolder(ownBackup + number);
    }
}
