package dev.millrace.plugins;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Plugin;
import java.io.IOException;
import java.net.URLClassLoader;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Offers the types of native plugins, and Flume plugins by their class names. Flume is loaded only once one is named. */
public final class UserPlugins implements Plugin {
    private final UserJars jars = UserJars.find();
    private final URLClassLoader loader = jars.loader();
    private @Nullable Plugin bridge;

    @Override
    public List<ComponentType<?>> types() {
        return jars.providers(Plugin.class, loader).stream()
                .flatMap(plugin -> plugin.types().stream())
                .toList();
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
