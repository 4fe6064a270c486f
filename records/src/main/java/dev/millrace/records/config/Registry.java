package dev.millrace.records.config;

import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;

/** All components of the loader. */
public record Registry(List<Extension> extensions, List<Component<?>> components) {
    public static Registry load() {
        List<Extension> extensions = ServiceLoader.load(Extension.class).stream()
                .map(ServiceLoader.Provider::get)
                .toList();
        return new Registry(
                extensions,
                extensions.stream()
                        .flatMap(extension -> extension.components().stream())
                        .toList());
    }

    @SuppressWarnings("unchecked") // The kind is the component's parameter.
    public <T> List<Component<T>> ofKind(Class<T> kind) {
        return components.stream()
                .filter(component -> component.kind() == kind)
                .map(component -> (Component<T>) component)
                .toList();
    }

    public <T> Optional<Component<T>> find(Class<T> kind, String name) {
        return ofKind(kind).stream()
                .filter(component -> component.names().contains(name))
                .findFirst()
                .or(() -> extensions.stream()
                        .flatMap(extension -> extension.resolve(kind, name).stream())
                        .findFirst());
    }
}
