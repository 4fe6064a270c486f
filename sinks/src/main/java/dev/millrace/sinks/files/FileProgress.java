package dev.millrace.sinks.files;

import dev.millrace.storage.Store;
import dev.millrace.storage.StoreOptions;
import dev.millrace.storage.commit.PendingFile;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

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
