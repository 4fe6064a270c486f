package dev.millrace.sinks.files;

import dev.millrace.storage.Store;
import dev.millrace.storage.StoreOptions;
import dev.millrace.storage.commit.PendingFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The commit record of a file sink. It holds whole locations, so recovery works after the sink's settings have changed, or
 * the sink has left the config. {@link ProgressFormat} stores it.
 *
 * @param root the file system, as {@link Store#root()} names it
 * @param hiddenPrefix begins the name of every file that this sink, and only this sink, has staged
 * @param folders the announced folders, which are the only ones that can hold such a file
 */
record FileProgress(
        String root,
        StoreOptions.Login login,
        String hiddenPrefix,
        Set<String> folders,
        List<Entry> files,
        Markers.State markers) {
    /** A file with committed events, and the name in its folder under which it is to be published. */
    record Entry(String folder, PendingFile file, FileName name) {
        /** The final path to try after that many were found taken. */
        String finalPath(int taken) {
            return folder + "/" + new FileName(name.prefix(), name.counter() + taken, name.suffix());
        }

        /** An earlier recovery may have raised the counter past names that were taken, so this ends at the first free one. */
        List<String> finalPaths(Store store) throws IOException {
            List<String> paths = new ArrayList<>();
            do {
                paths.add(finalPath(paths.size()));
            } while (store.find(paths.get(paths.size() - 1)).isPresent());
            return paths;
        }

        Entry withNextName() {
            return new Entry(folder, file, new FileName(name.prefix(), name.counter() + 1, name.suffix()));
        }

        /** Whether a session can have written this entry: it has its hidden prefix, and no name leads out of its folders. */
        boolean belongsTo(Session session) {
            return session.covers(folder)
                    && file.hidden().startsWith(folder + "/" + session.hiddenPrefix())
                    && Stream.of(file.hidden(), file.inUse(), finalPath(0))
                            .allMatch(path -> path.lastIndexOf('/') == folder.length());
        }
    }

    static FileProgress empty(String root, String hiddenPrefix) {
        return new FileProgress(root, StoreOptions.Login.NONE, hiddenPrefix, Set.of(), List.of(), Markers.State.NONE);
    }

    /** Other agents act as themselves, so a commit log holds no login. */
    FileProgress withoutLogin() {
        return new FileProgress(root, StoreOptions.Login.NONE, hiddenPrefix, folders, files, markers);
    }

    FileProgress withMarkers(Markers.State others) {
        return new FileProgress(root, login, hiddenPrefix, folders, files, others);
    }

    FileProgress withFolders(Collection<String> added) {
        Set<String> more = new LinkedHashSet<>(folders);
        more.addAll(added);
        return new FileProgress(root, login, hiddenPrefix, more, files, markers);
    }

    FileProgress withFiles(List<Entry> others) {
        return new FileProgress(root, login, hiddenPrefix, folders, others, markers);
    }
}
