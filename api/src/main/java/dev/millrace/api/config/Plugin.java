package dev.millrace.api.config;

import java.util.List;
import java.util.ServiceLoader;

/** Offers component types. Built-in or not, a plugin is found with {@link ServiceLoader}. */
public interface Plugin {
    List<ComponentType<?>> types();
}
