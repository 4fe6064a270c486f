package dev.millrace.records.config;

import dev.millrace.api.config.ConfigException;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Filter;
import dev.millrace.api.load.Parser;
import dev.millrace.records.FilterChain;
import java.util.Optional;
import java.util.concurrent.Callable;

/**
 * Looks for the other errors of a YAML config after one has stopped a command, so that the user sees them all at once.
 *
 * <p>A command makes only the components that it needs, and stops at the first that is wrong. This class then makes the
 * others too. It is not used on a config that works, so a part that a command does not need never fails that command.
 */
public final class ErrorSearch {
    private final Settings config;

    public ErrorSearch(Settings config, ConfigException first) {
        this.config = config;
        attempt(() -> {
            throw first;
        });
    }

    /** Runs a step and records its config errors. The result is empty if the step failed. */
    public <T> Optional<T> attempt(Callable<T> step) {
        return config.attempt(() -> {
                    try {
                        return Optional.of(step.call());
                    } catch (ConfigException e) {
                        throw e;
                    } catch (Exception other) {
                        // The command has failed already, and this failure will show once the config is mended.
                        return Optional.<T>empty();
                    }
                })
                .orElse(Optional.empty());
    }

    /** Makes the component that a mapping describes, if the mapping is there. */
    public <T> Optional<T> component(Settings parent, Setting<?> mapping, Class<T> kind) {
        return parent.isSet(mapping) ? attempt(() -> parent.section(mapping).create(kind)) : Optional.empty();
    }

    /** Returns a section of the config if it is set, unless its type is known and has no use for a nested component. */
    public Optional<Settings> owner(Setting<?> section, Class<?> kind, Setting<?> nested) {
        return attempt(() -> config.section(section))
                .filter(keys -> config.isSet(section))
                .filter(keys -> attempt(() -> keys.type(kind, Settings.TYPE))
                        .map(type -> type.settings().contains(nested))
                        .orElse(true));
    }

    /** Makes each component of a list. */
    public void components(Settings parent, Setting<?> list, Class<?> kind) {
        attempt(() -> parent.items(list)).ifPresent(items -> items.forEach(item -> attempt(() -> item.create(kind))));
    }

    /** Checks each filter's keys and, if there is a parser, the columns that the filters name. */
    public void filters(Optional<Parser> parser) {
        components(config, FilterChain.FILTERS, Filter.class);
        parser.ifPresent(source -> attempt(() -> {
            try (FilterChain bound = FilterChain.bind(config, source.schema())) {
                return bound;
            }
        }));
    }

    /** Returns every error that was found, in the order of the lines. */
    public ConfigException result() {
        return config.problems().toException();
    }
}
