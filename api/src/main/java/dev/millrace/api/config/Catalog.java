package dev.millrace.api.config;

import com.typesafe.config.ConfigOriginFactory;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;

/** All known component types. */
public record Catalog(List<Plugin> plugins, List<ComponentType<?>> types) {
    /** The types of every {@link Plugin} on the class path. */
    public static Catalog load() {
        List<Plugin> plugins = ServiceLoader.load(Plugin.class).stream()
                .map(ServiceLoader.Provider::get)
                .toList();
        return new Catalog(
                plugins,
                plugins.stream().flatMap(plugin -> plugin.types().stream()).toList());
    }

    @SuppressWarnings("unchecked") // The kind is the type's parameter.
    public <T> List<ComponentType<T>> ofKind(Class<T> kind) {
        return types.stream()
                .filter(type -> type.kind() == kind)
                .map(type -> (ComponentType<T>) type)
                .toList();
    }

    /** Makes a component without any setting; empty if its type requires one. */
    public <T> Optional<T> withDefaults(ComponentType<T> type) {
        Settings none = Settings.of(Map.of(), ConfigOriginFactory.newSimple("defaults"), this, new Problems());
        return Settings.attempt(() -> none.create(type, List.of()));
    }

    public <T> Optional<ComponentType<T>> find(Class<T> kind, String name) {
        return ofKind(kind).stream()
                .filter(type -> type.names().stream().anyMatch(name::equalsIgnoreCase))
                .findFirst()
                .or(() -> plugins.stream()
                        .flatMap(plugin -> plugin.resolve(kind, name).stream())
                        .findFirst());
    }
}
