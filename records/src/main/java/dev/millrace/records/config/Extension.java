package dev.millrace.records.config;

import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;

/** Offers components to the loader. Built-in or not, an extension is found with {@link ServiceLoader}. */
public interface Extension {
    List<Component<?>> components();

    /** A component that cannot be listed beforehand, as one that is a Ruby file. */
    default <T> Optional<Component<T>> resolve(Class<T> kind, String name) {
        return Optional.empty();
    }
}
