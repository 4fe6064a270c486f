package dev.millrace.api.config;

import java.util.List;
import java.util.function.Function;

/**
 * Something that a {@code type} key can name.
 *
 * @param kind the contract, such as {@code Source.class}
 * @param names the alias, then any other spellings such as Flume's class name; letter case is free
 * @param factory called only with settings that passed their declared checks; it has no side effects
 */
public record ComponentType<T>(
        Class<T> kind, List<String> names, String about, List<Setting<?>> settings, Function<Settings, T> factory) {
    public String name() {
        return names.get(0);
    }
}
