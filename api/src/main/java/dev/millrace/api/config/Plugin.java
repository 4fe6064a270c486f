package dev.millrace.api.config;

import dev.millrace.api.load.Data;
import java.io.IOException;
import java.nio.file.Path;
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

    /** Returns what the executors of a cluster need to make this plugin's components as they were made here. It may hold secrets. */
    default Data share(Shipper files) throws IOException {
        return Data.NONE;
    }

    /**
     * Takes what {@link #share} gave the coordinator. An executor calls it before any other method.
     *
     * @param files the folder of the files that were shipped
     */
    default void adopt(Data shared, Path files) {}
}
