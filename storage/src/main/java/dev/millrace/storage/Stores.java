package dev.millrace.storage;

import dev.millrace.api.Probe;
import dev.millrace.storage.hadoop.OtherFileSystems;
import dev.millrace.storage.hadoop.SiteFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;

/** Opens stores by the scheme of their root. */
public final class Stores {
    private static final List<StoreProvider> PROVIDERS =
            ServiceLoader.load(StoreProvider.class, Stores.class.getClassLoader()).stream()
                    .map(ServiceLoader.Provider::get)
                    .toList();

    private Stores() {}

    static StoreProvider provider(String scheme) {
        return PROVIDERS.stream()
                .filter(provider -> provider.schemes().contains(scheme))
                .findFirst()
                .orElseGet(() -> new OtherFileSystems(scheme));
    }

    /** Opens the store of a {@link Location#root()} for reading. */
    public static Store open(String root, StoreOptions options) throws IOException {
        String resolved = root.isEmpty() ? defaultRoot() : root;
        return providerOf(resolved).open(resolved, options);
    }

    private static StoreProvider providerOf(String root) {
        return provider(root.substring(0, root.indexOf(':')));
    }

    /** Whether the store of a {@link Location#root()} has an ability, such as {@link FencingStore}. It does not connect. */
    public static boolean has(String root, Class<? extends Store> ability) {
        try {
            return ability.isAssignableFrom(
                    providerOf(root.isEmpty() ? defaultRoot() : root).ability());
        } catch (IOException unusableDefault) {
            return false; // Opening the store reports it.
        }
    }

    /** Opens a store that must have an ability. */
    public static <S extends Store> S open(String root, StoreOptions options, Class<S> ability) throws IOException {
        Store store = open(root, options);
        if (!ability.isInstance(store)) {
            store.close();
            throw new IOException(root + " cannot write files in this way; write to an hdfs:// or file:// path");
        }
        return ability.cast(store);
    }

    /** Returns the root of a bare path: Hadoop's default if there is a {@code core-site.xml}, else the local disk. */
    public static String defaultRoot() throws IOException {
        try {
            return hasSiteFile() ? Location.parse(SiteFile.defaultFileSystem()).root() : Location.LOCAL;
        } catch (IllegalArgumentException e) {
            throw new IOException("fs.defaultFS in core-site.xml cannot be used", e);
        }
    }

    /** Whether Hadoop's {@code core-site.xml} is on the class path. Without it, no setting is worth loading Hadoop for. */
    public static boolean hasSiteFile() {
        return Stores.class.getResource("/core-site.xml") != null;
    }

    /**
     * Parses a path that, if it is bare, lies on Hadoop's default file system. If that is a mount table, the path decides the store.
     *
     * @throws IllegalArgumentException if it names a file system that cannot be used
     */
    public static Location locate(String text) {
        Location given = Location.parse(text);
        if (!given.root().isEmpty()
                || !hasSiteFile()
                || !SiteFile.defaultFileSystem().startsWith("viewfs:")) {
            return given;
        }
        if (!text.startsWith("/")) {
            throw new IllegalArgumentException(
                    "write an absolute path, since the default file system is a mount table");
        }
        return Location.parse(SiteFile.defaultFileSystem().replaceFirst("(?<!/)/$", "") + text);
    }

    /** Checks that files could be created in a local folder, without creating any. */
    public static Optional<String> probe(Path folder) throws IOException {
        return probe(Location.LOCAL, StoreOptions.DEFAULT, folder.toString(), false);
    }

    /** Checks that files could be created in a folder and, if that is needed, truncated. The check changes nothing. */
    public static Optional<String> probe(String root, StoreOptions options, String folder, boolean needsTruncate)
            throws IOException {
        Class<? extends StagingStore> ability = needsTruncate ? TruncatingStore.class : StagingStore.class;
        try (StagingStore store = open(root, options.withTimeout(Probe.TIMEOUT), ability)) {
            Path existing = Path.of(store.absolute(folder));
            while (store.find(existing.toString()).isEmpty()) {
                existing = LocalFiles.parent(existing);
            }
            store.checkWritable(existing.toString());
            if (needsTruncate) {
                ((TruncatingStore) store).checkTruncate(existing.toString());
            }
            return Optional.of("can write in " + store.root() + existing);
        }
    }
}
