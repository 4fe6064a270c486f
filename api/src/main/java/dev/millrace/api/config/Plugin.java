package dev.millrace.api.config;

import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;

/** Offers component types to the agent and the loader. Every plugin, built in or not, is found with {@link ServiceLoader}. */
public interface Plugin {
    List<ComponentType<?>> types();

    /** A plugin whose types are slow to load returns false for kinds that it lacks, which saves the call of {@link #types}. */
    default boolean offers(Class<?> kind) {
        return true;
    }

    /**
     * Finds the type that a part of a loader's config is to have in place of a listed one, as when the user has chosen one of
     * Embulk's plugins by its Maven coordinates. It is asked before any other method.
     *
     * @param isListed whether some plugin lists a type of that name
     */
    default <T> Optional<ComponentType<T>> substitute(Class<T> kind, Settings options, boolean isListed) {
        return Optional.empty();
    }

    /** Finds a type that cannot be listed beforehand, such as one that a config names by its class or its Ruby file. */
    default <T> Optional<ComponentType<T>> resolve(Class<T> kind, String name) {
        return Optional.empty();
    }
}
