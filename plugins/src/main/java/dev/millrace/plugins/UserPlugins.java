package dev.millrace.plugins;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Plugin;
import dev.millrace.api.config.Shipper;
import dev.millrace.api.load.Data;
import dev.millrace.plugins.ruby.RubyBridge;
import java.io.IOException;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The entry point for users' code. It offers the types of native plugins, Flume plugins by their class names, and Ruby
 * plugins by their file names. Flume's jars and JRuby are loaded only when a config names such a plugin.
 */
public final class UserPlugins implements Plugin {
    private UserJars jars = UserJars.find();
    private URLClassLoader loader = jars.loader();
    private final Plugin ruby = new RubyBridge();
    private @Nullable List<ComponentType<?>> types;
    private @Nullable Plugin flume;

    @Override
    public synchronized List<ComponentType<?>> types() {
        if (types == null) {
            types = Stream.concat(nativePlugins().stream(), Stream.of(ruby))
                    .flatMap(plugin -> plugin.types().stream())
                    .<ComponentType<?>>map(CheckedSerializer::wrap)
                    .toList();
        }
        return types;
    }

    private List<Plugin> nativePlugins() {
        try {
            return jars.entries().isEmpty()
                    ? List.of()
                    : ServiceLoader.load(Plugin.class, loader).stream()
                            .filter(provider -> loader.equals(provider.type().getClassLoader()))
                            .map(ServiceLoader.Provider::get)
                            .toList();
        } catch (ServiceConfigurationError | LinkageError e) {
            throw new IllegalStateException("a plugin cannot be loaded", e);
        }
    }

    @Override
    public <T> Optional<ComponentType<T>> resolve(Class<T> kind, String name) {
        // Only a class in a user's jar counts: Flume's own components are never run.
        boolean isUsersClass = loader.findResource(name.replace('.', '/') + ".class") != null;
        return (isUsersClass ? flume() : ruby).resolve(kind, name);
    }

    private synchronized Plugin flume() {
        try {
            if (flume == null) {
                flume = new FlumeLoader(jars)
                        .loadClass("dev.millrace.plugins.flume.FlumeBridge")
                        .asSubclass(Plugin.class)
                        .getConstructor()
                        .newInstance();
            }
            return flume;
        } catch (IOException | ReflectiveOperationException | LinkageError e) {
            throw new IllegalStateException("Flume's jars cannot be loaded; is Millrace's build complete?", e);
        }
    }

    @Override
    public Data share(Shipper files) throws IOException {
        return Data.NONE
                .with("jars", UserJars.ship(jars.entries(), files))
                .with("ruby", ruby.share(files))
                .with("facts", SharedFacts.all());
    }

    @Override
    public synchronized void adopt(Data shared, Path files) {
        jars = new UserJars(UserJars.shipped(shared, "jars", files), List.of());
        loader = jars.loader();
        ruby.adopt(shared.data("ruby"), files);
        SharedFacts.adopt(shared.data("facts"));
    }
}
