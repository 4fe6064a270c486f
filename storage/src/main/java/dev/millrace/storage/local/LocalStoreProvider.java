package dev.millrace.storage.local;

import dev.millrace.storage.Location;
import dev.millrace.storage.Store;
import dev.millrace.storage.StoreOptions;
import dev.millrace.storage.StoreProvider;
import dev.millrace.storage.TruncatingStore;
import java.util.List;

/** Offers the local disk under the scheme {@code file}. */
public final class LocalStoreProvider implements StoreProvider {
    @Override
    public List<String> schemes() {
        return List.of("file");
    }

    @Override
    public Location locate(String authority, String path) {
        if (!authority.isEmpty() && !authority.equals("localhost")) {
            throw new IllegalArgumentException("write a local path with three slashes, as in file:///var/data");
        }
        return new Location(Location.LOCAL, path);
    }

    @Override
    public Class<? extends Store> ability() {
        return TruncatingStore.class;
    }

    @Override
    public Store open(String root, StoreOptions options) {
        return new LocalStore();
    }
}
