package dev.millrace.api.config;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;

/** The component types that a config can name, for the agent and the loader alike. */
public record Registry(List<Plugin> plugins) {
    /** Finds every {@link Plugin} on the class path. */
    public static Registry load() {
        return new Registry(ServiceLoader.load(Plugin.class).stream()
                .map(ServiceLoader.Provider::get)
                .toList());
    }

    @SuppressWarnings("unchecked") // The kind is the type's parameter.
    public <T> List<ComponentType<T>> ofKind(Class<T> kind) {
        return plugins.stream()
                .filter(plugin -> plugin.offers(kind))
                .flatMap(plugin -> plugin.types().stream())
                .filter(type -> type.kind() == kind)
                .map(type -> (ComponentType<T>) type)
                .toList();
    }

    /** Makes a component from its default settings. The result is empty if its type requires a setting. */
    public <T> Optional<T> withDefaults(ComponentType<T> type) {
        Settings none = Settings.flat(Node.of(Map.of(), Origin.GENERATED), this, new Problems());
        return none.attempt(() -> none.create(type, List.of()));
    }

    /** Finds a type by any of its names, in any letter case. */
    public <T> Optional<ComponentType<T>> find(Class<T> kind, String name) {
        return listed(kind, name, Dialect.FLUME).or(() -> resolve(kind, name));
    }

    /** Finds the type that a loader's config names, which may be a {@linkplain Plugin#substitute substitute}. */
    <T> Optional<ComponentType<T>> findForLoader(Class<T> kind, String name, Settings options) {
        Optional<ComponentType<T>> listed = listed(kind, name, Dialect.EMBULK);
        return plugins.stream()
                .flatMap(plugin -> plugin.substitute(kind, options, listed.isPresent()).stream())
                .findFirst()
                .or(() -> listed)
                .or(() -> resolve(kind, name));
    }

    private <T> Optional<ComponentType<T>> listed(Class<T> kind, String name, Dialect dialect) {
        return ofKind(kind).stream()
                .filter(type -> type.names().stream().anyMatch(known -> dialect.isSameType(known, name)))
                .findFirst();
    }

    private <T> Optional<ComponentType<T>> resolve(Class<T> kind, String name) {
        return plugins.stream()
                .flatMap(plugin -> plugin.resolve(kind, name).stream())
                .findFirst();
    }
}
