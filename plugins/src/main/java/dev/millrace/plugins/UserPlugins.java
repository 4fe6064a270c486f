package dev.millrace.plugins;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Plugin;
import java.io.IOException;
import java.net.URLClassLoader;
import java.util.List;
import java.util.Optional;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/** Offers the types of native plugins, and Flume plugins by their class names. Flume is loaded only once one is named. */
public final class UserPlugins implements Plugin {
    private final UserJars jars = UserJars.find();
    private final URLClassLoader loader =
            new URLClassLoader("plugins", UserJars.urls(jars.entries()), UserPlugins.class.getClassLoader());
    private @Nullable Plugin bridge;

    @Override
    public List<ComponentType<?>> types() {
        if (jars.entries().isEmpty()) {
            return List.of();
        }
        try {
            return ServiceLoader.load(Plugin.class, loader).stream()
                    .filter(provider -> loader.equals(provider.type().getClassLoader()))
                    .flatMap(provider -> provider.get().types().stream())
                    .toList();
        } catch (ServiceConfigurationError | LinkageError e) {
            throw new IllegalStateException("a plugin cannot be loaded", e);
        }
    }

    @Override
    public <T> Optional<ComponentType<T>> resolve(Class<T> kind, String name) {
        // Only a class in a user's jar counts: Flume's own components are never run.
        if (loader.findResource(name.replace('.', '/') + ".class") == null) {
            return Optional.empty();
        }
        try {
            if (bridge == null) {
                bridge = new FlumeLoader(jars)
                        .loadClass("dev.millrace.plugins.flume.FlumeBridge")
                        .asSubclass(Plugin.class)
                        .getConstructor()
                        .newInstance();
            }
            return bridge.resolve(kind, name);
        } catch (IOException | ReflectiveOperationException | LinkageError e) {
            throw new IllegalStateException("Flume's jars cannot be loaded; is Millrace's build complete?", e);
        }
    }
}
