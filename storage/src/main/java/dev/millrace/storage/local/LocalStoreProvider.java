package dev.millrace.storage.local;

import dev.millrace.storage.Location;
import dev.millrace.storage.Store;
import dev.millrace.storage.StoreOptions;
import dev.millrace.storage.StoreProvider;

/** Offers the local disk under the scheme {@code file}. */
public final class LocalStoreProvider implements StoreProvider {
    @Override
    public String scheme() {
        return "file";
    }

    @Override
    public String root(String authority) {
        if (!authority.isEmpty() && !authority.equals("localhost")) {
            throw new IllegalArgumentException("write a local path with three slashes, as in file:///var/data");
        }
        return Location.LOCAL;
    }

    @Override
    public Store open(String root, StoreOptions options) {
        return new LocalStore();
    }
}
