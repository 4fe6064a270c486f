package dev.millrace.storage;

import dev.millrace.api.Probe;
import dev.millrace.storage.hadoop.HadoopStore;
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
                .filter(provider -> provider.scheme().equals(scheme))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        "write an hdfs:// or file:// path; other file systems cannot be cut back after a crash"));
    }

    /** Opens the store of a {@link Location#root()} for reading. */
    public static Store open(String root, StoreOptions options) throws IOException {
        String resolved = root.isEmpty() ? defaultRoot() : root;
        return providerOf(resolved).open(resolved, options);
    }

    private static StoreProvider providerOf(String root) {
        return provider(root.substring(0, root.indexOf(':')));
    }

    /** Whether the store of a {@link Location#root()} is a {@link FencingStore}. It does not connect. */
    public static boolean canFence(String root) {
        try {
            return providerOf(root.isEmpty() ? defaultRoot() : root).canFence();
        } catch (IOException unusableDefault) {
            return false; // Opening the store reports it.
        }
    }

    /** Opens a store that must have an ability, which is {@link StagingStore} or {@link TruncatingStore}. */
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
        return Stores.class.getResource("/core-site.xml") != null ? HadoopStore.defaultRoot() : Location.LOCAL;
    }

    /** Checks that files could be created in a local folder, without creating any. */
    public static Optional<String> probe(Path folder) throws IOException {
        return probe(Location.LOCAL, StoreOptions.DEFAULT, folder.toString(), false);
    }

    /** Checks that files could be created in a folder and, if that is needed, truncated. The check changes nothing. */
    public static Optional<String> probe(String root, StoreOptions options, String folder, boolean needsTruncate)
            throws IOException {
        Class<? extends StagingStore> ability = needsTruncate ? TruncatingStore.class : StagingStore.class;
        try (StagingStore store = open(root, new StoreOptions(Probe.TIMEOUT, options.login()), ability)) {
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
