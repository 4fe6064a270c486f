package dev.millrace.storage;

import java.io.IOException;
import java.util.List;

/**
 * Opens the stores of some URI schemes. Providers are found through {@link java.util.ServiceLoader}. All of them are
 * instantiated at the first use of any, so a provider must not load its client library before it is asked about a path.
 */
public interface StoreProvider {
    /** Returns the schemes in lower case, such as {@code hdfs}. */
    List<String> schemes();

    /**
     * Returns the location of a URI with this authority, which may be empty, and this absolute path.
     *
     * @throws IllegalArgumentException if the URI cannot be used; the message says what to write
     */
    Location locate(String authority, String path);

    /** Returns the interface that the stores have, such as {@link FencingStore}. */
    Class<? extends Store> ability();

    Store open(String root, StoreOptions options) throws IOException;
}
