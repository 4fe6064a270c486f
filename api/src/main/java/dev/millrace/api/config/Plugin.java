package dev.millrace.api.config;

import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;

/** Offers component types. Built-in or not, a plugin is found with {@link ServiceLoader}. */
public interface Plugin {
    List<ComponentType<?>> types();

    /** A type that cannot be listed beforehand, as one that is named by its class. */
    default <T> Optional<ComponentType<T>> resolve(Class<T> kind, String name) {
        return Optional.empty();
    }
}
