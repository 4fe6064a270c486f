package dev.millrace.api.config;

import java.util.List;
import java.util.function.Function;

/**
 * Describes a component that the {@code type} key of a config can name, and makes it from its settings.
 *
 * @param kind the contract, such as {@code Source.class}
 * @param names the short name, then any other spellings, such as Flume's class name
 * @param factory is called only with settings that passed their declared checks, and must have no side effects
 */
public record ComponentType<T>(
        Class<T> kind, List<String> names, String about, List<Setting<?>> settings, Function<Settings, T> factory) {
    public String name() {
        return names.get(0);
    }
}
