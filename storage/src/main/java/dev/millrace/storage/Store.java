package dev.millrace.storage;

import dev.millrace.api.load.SeekableStream;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * A file system or object store that can be listed and read. Paths are absolute. A store belongs to one thread, except
 * where a method says otherwise.
 */
public interface Store extends Closeable {
    /** The prefix of the names of staged files and of Millrace's other working files. Readers skip such files. */
    String HIDDEN = ".millrace-";

    /** The name of the folder in which sinks keep commit records. Readers skip it too. */
    String RECORDS = "_millrace";

    /** A file or folder in a listing. For a symbolic link, the other fields describe its target. */
    record Child(String name, boolean isFolder, boolean isLink, long length, long modified) {}

    /**
     * The status of a file or folder.
     *
     * @param identity stays the same when the file is published or renamed
     */
    record Entry(String identity, long length) {}

    /** Opens the store of a {@link Location#root()}. */
    interface Opener<S extends Store> {
        S open(String root) throws IOException;
    }

    /** Returns a root that leads to this store whatever the default file system is. */
    String root();

    /** Resolves a path against the working folder. */
    String absolute(String path);

    Optional<Entry> find(String path) throws IOException;

    /** Lists the files and folders in a folder. A missing folder has none. */
    List<Child> children(String folder) throws IOException;

    /** Lists those whose names begin with some text. */
    default List<Child> children(String folder, String start) throws IOException {
        return children(folder).stream()
                .filter(child -> child.name().startsWith(start))
                .toList();
    }

    /** Lists the paths of the files below a folder, at any depth, whose names pass a test. */
    default List<String> search(String folder, Predicate<String> name) throws IOException {
        List<String> paths = new ArrayList<>();
        for (Child child : children(folder)) {
            if (child.isFolder() && !child.isLink()) {
                paths.addAll(search(folder + "/" + child.name(), name));
            } else if (name.test(child.name())) {
                paths.add(folder + "/" + child.name());
            }
        }
        return paths;
    }

    /** Lists only the names in a folder, which can be cheaper than {@link #children}. */
    default List<String> list(String folder) throws IOException {
        return children(folder).stream().map(Child::name).toList();
    }

    /** Opens a file, to be read from its first byte or in ranges. Any thread may call this. */
    SeekableStream openToRead(String path) throws IOException;

    /** Reads the first bytes of a regular file, within the store's time limit. */
    default byte[] read(String path, int limit) throws IOException {
        try (SeekableStream in = openToRead(path)) {
            return in.readNBytes(limit);
        }
    }

    /** Whether a writer is known to have this file open. Only HDFS can tell. Any thread may call this. */
    default boolean isOpenForWriting(String path) throws IOException {
        return false;
    }
}
