package dev.millrace.records.config;

import dev.millrace.api.config.Setting;
import java.util.List;
import java.util.function.Function;

/**
 * Something that a {@code type} of the loader can name.
 *
 * @param kind the contract, such as {@code Filter.class}
 * @param factory has no side effects
 */
public record Component<T>(
        Class<T> kind, List<String> names, String about, List<Setting<?>> settings, Function<Options, T> factory) {}
