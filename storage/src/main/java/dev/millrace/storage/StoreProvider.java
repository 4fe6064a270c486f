package dev.millrace.storage;

import java.io.IOException;

/**
 * Opens the stores of one URI scheme. Providers are found through {@link java.util.ServiceLoader}. All of them are
 * instantiated at the first use of any, so a provider must not load its client library before {@link #open}.
 */
public interface StoreProvider {
    /** Returns the scheme in lower case, such as {@code hdfs}. */
    String scheme();

    /**
     * Returns the {@link Location#root()} of a URI with this authority, which may be empty.
     *
     * @throws IllegalArgumentException if the authority cannot be used; the message says what to write
     */
    String root(String authority);

    /** Whether the stores are {@link FencingStore}s. */
    default boolean canFence() {
        return false;
    }

    Store open(String root, StoreOptions options) throws IOException;
}
