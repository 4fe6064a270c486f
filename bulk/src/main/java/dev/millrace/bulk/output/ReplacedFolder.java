package dev.millrace.bulk.output;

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

/** The steps of a {@link ReplacingCommit} in the folder of one partition. Each can be repeated after a crash. */
final class ReplacedFolder {
    private final TruncatingStore store;
    private final PartFolder folder;
    private final List<PendingFile> parts;
    private final List<LocatedFile> located = new ArrayList<>();
    private final String anyBackup;
    private final String ownBackup;

    /** Finds the folder's new parts. The backups of any commit begin with the first prefix, and those of this one with the second. */
    ReplacedFolder(PartFolder folder, List<PendingFile> parts, String anyBackup, String ownBackup) throws IOException {
        this.store = folder.store();
        this.folder = folder;
        this.parts = parts;
        this.anyBackup = anyBackup;
        this.ownBackup = ownBackup;
        for (int number = 0; number < parts.size(); number++) {
            located.addAll(folder.committer().locate(List.of(parts.get(number)), List.of(folder.path(number))));
        }
    }

    Optional<LocatedFile> firstMissing() {
        return State.MISSING.firstIn(located);
    }

    boolean hasAllBackups() throws IOException {
        return store.find(backup(0)).isPresent();
    }

    /** Returns the paths of the new parts. */
    List<String> publish() throws IOException {
        List<String> paths = new ArrayList<>();
        for (LocatedFile part : located) {
            paths.add(folder.committer().publish(part, only(folder.path(paths.size()))));
        }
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

    void backUpOldParts() throws IOException {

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

    void rollBack() throws IOException {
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
    }

    /** Deletes the backups of other loads' unfinished commits too, since their output has now been replaced. */
    void deleteBackups() throws IOException {
        store.delete(backup(0)); // This one goes first, so that its presence shows that all are there.
        for (String name : store.list(folder.folder())) {
            if (name.startsWith(anyBackup)) {
                store.delete(folder.resolve(name));
            }
        }
    }

    private String backup(int number) {
        return folder.resolve(ownBackup + number);
    }
}
