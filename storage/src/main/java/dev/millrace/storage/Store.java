package dev.millrace.storage;

import dev.millrace.api.Probe;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** A file system, reduced to what crash-safe writing needs. Paths are absolute. One thread uses it. */
public interface Store extends Closeable {
    /** Begins the name of each file that is not finished yet. */
    String HIDDEN = ".millrace-";

    /** A regular file or a folder, as the listing of its folder shows it. A link is described by its target. */
    record Child(String name, boolean isFolder, boolean isLink, long length, long modified) {}

    /**
     * What a name leads to.
     *
     * @param identity stays with the file through renames
     */
    record Entry(String identity, long length) {}

    /** Opens the file system of a {@link Location#root()}. */
    interface Opener {
        Store open(String root) throws IOException;
    }

    /** Opens the file system of a {@link Location#root()}. Hadoop is loaded only if it is needed. */
    static Store open(String root, HadoopOptions options) throws IOException {
        String resolved = root.isEmpty() ? defaultRoot() : root;
        return resolved.equals(Location.LOCAL) ? new LocalStore() : HadoopStore.open(resolved, options);
    }

    /** The root of a bare path: Hadoop's default file system if there is a {@code core-site.xml}, else the local one. */
    static String defaultRoot() throws IOException {
        return Store.class.getResource("/core-site.xml") != null ? HadoopStore.defaultRoot() : Location.LOCAL;
    }

    /** Tries whether files could be made in a folder, without making any. */
    static Optional<String> probe(String root, HadoopOptions options, String folder) throws IOException {
        return probe(root, options, folder, false);
    }

    /** Tries whether files could be made in a folder and, if asked, whether they could be truncated. */
    static Optional<String> probe(String root, HadoopOptions options, String folder, boolean needsTruncate)
            throws IOException {
        try (Store store = open(root, new HadoopOptions(Probe.PATIENCE, options.login()))) {
            Path existing = Path.of(store.absolute(folder));
            while (store.find(existing.toString()).isEmpty()) {
                existing = LocalFiles.parent(existing);
            }
            store.checkWritable(existing.toString());
            if (needsTruncate) {
                store.checkTruncate(existing.toString());
            }
            return Optional.of("can write in " + store.root() + existing);
        }
    }

    /** Fails unless this is a folder in which files can be made. */
    void checkWritable(String folder) throws IOException;

    /** Fails unless the file system can truncate files in this folder. It changes nothing. */
    default void checkTruncate(String folder) throws IOException {}

    /** False if permissions forbid making this folder, or files in it. Any other obstacle gives true or an exception. */
    boolean mayWriteIn(String folder) throws IOException;

    /** Whom it acts as. */
    default HadoopOptions.Login login() {
        return HadoopOptions.Login.NONE;
    }

    /** A root that leads here whatever the defaults are. */
    String root();

    /** Resolves a path against the working folder. */
    String absolute(String path);

    /** Whether a name may hold a colon. */
    boolean allowsColon();

    /** Makes a file that does not exist yet, and its folders. */
    NewFile create(String path) throws IOException;

    Optional<Entry> find(String path) throws IOException;

    /** The names in a folder; none if it does not exist. */
    List<String> list(String folder) throws IOException;

    /** The files and folders in a folder; none if it does not exist. */
    List<Child> children(String folder) throws IOException;

    /** Opens a file. Any thread may call this. */
    InputStream openToRead(String path) throws IOException;

    /** Whether a writer is known to have this file open. Only HDFS can tell. Any thread may call this. */
    default boolean isOpenForWriting(String path) throws IOException {
        return false;
    }

    /** Renames a file without ever replacing another. False if the target is taken. */
    boolean rename(String from, String to) throws IOException;

    void delete(String path) throws IOException;

    /** The first bytes of a regular file. */
    byte[] read(String path, int limit) throws IOException;

    /** Whether a file that is at least this long begins with the bytes that gave a {@link NewFile#fingerprint()}. */
    default boolean hasFingerprint(String path, long length, String fingerprint) throws IOException {
        return true;
    }

    /** Adds a few bytes to a closed file, durably. */
    void append(String path, byte[] bytes) throws IOException;

    /**
     * Takes a file from a writer that may have died, and cuts it back to at most that length.
     *
     * @return false if the file system is still at work; ask again later
     */
    boolean cut(String path, long length) throws IOException;

    /** Makes all earlier creations, renames and deletions durable. */
    void syncNames() throws IOException;
}
