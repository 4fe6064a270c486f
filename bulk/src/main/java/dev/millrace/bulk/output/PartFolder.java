package dev.millrace.bulk.output;

import dev.millrace.bulk.Names;
import dev.millrace.bulk.StoreLock;
import dev.millrace.storage.Store;
import dev.millrace.storage.TruncatingStore;
import dev.millrace.storage.commit.FileCommitter;
import dev.millrace.storage.commit.PendingFile;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * The folder of a file output, as one load uses it.
 *
 * @param folder holds the hidden files
 * @param names gives the final name of each part by its number
 * @param levels how the names of the partitions' folders begin, from the outermost one down
 * @param owner is the same for each run of the load
 */
record PartFolder(TruncatingStore store, String folder, IntFunction<String> names, List<String> levels, String owner) {
    /** This is longer than the minute for which HDFS keeps the lease of a writer that has died. */
    private static final Duration LOCK_TIMEOUT = Duration.ofMinutes(3);

    FileCommitter committer() {
        return new FileCommitter(store, Store.HIDDEN + owner + "-part-");
    }

    String path(int number) {
        return resolve(names.apply(number));
    }

    /** Returns the folder of a partition, which is this one for the empty text. */
    PartFolder partition(String partition) {
        return partition.isEmpty() ? this : new PartFolder(store, resolve(partition), names, List.of(), owner);
    }

    /** Lists the partitions that have folders, whichever run made them. */
    List<String> partitions() throws IOException {
        return partitions(store, resolve(""), levels);
    }

    /** The folder ends in a slash. */
    static List<String> partitions(Store store, String folder, List<String> levels) throws IOException {
        List<String> found = List.of("");
        for (String level : levels) {
            List<String> below = new ArrayList<>();
            for (String parent : found) {
                store.children(folder + parent).stream()
                        .filter(child -> child.isFolder() && child.name().startsWith(level))
                        .forEach(child -> below.add(parent + child.name() + "/"));
            }
            found = below;
        }
        return found;
    }

    boolean isNumbered() {
        return !path(0).equals(path(1));
    }

    /** Names the lock and the backups. It is the same for every config that gives its parts these names. */
    String digest() {
        return Names.digest(path(0).substring(folder.length()));
    }

    String resolve(String name) {
        return (folder.endsWith("/") ? folder : folder + "/") + name;
    }

    /** Lists, in rising order, the numbers that follow a prefix in the names of the folder's files. */
    IntStream numbersAfter(String prefix) throws IOException {
        return store.list(folder).stream()
                .filter(name -> name.startsWith(prefix))
                .mapToInt(name -> Integer.parseInt(name.substring(prefix.length())))
                .sorted();
    }

    /** Waits for the lock that every load with these part names holds during its commit. */
    Closeable lock() throws IOException {
        return new StoreLock(store, folder, digest(), owner)
                .acquire(LOCK_TIMEOUT, "another load has not ended its commit to " + path(0));
    }

    /** Deletes the hidden files that the load's runs have left, except for these parts. */
    void discardAllBut(List<PendingFile> parts) throws IOException {
        committer().discard(folder, parts);
        new StoreLock(store, folder, digest(), owner).deleteStale();
    }
}
