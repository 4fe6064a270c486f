package dev.millrace.plugins.embulk;

import dev.millrace.plugins.UserJars;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The class loader of one plugin. It shares the JDK, Embulk's SPI and the log with Millrace, and nothing else. */
final class PluginLoader extends URLClassLoader {
    private static final List<String> SHARED =
            List.of("org.embulk.spi.", "org.embulk.config.", "org.msgpack.", "org.slf4j.");

    /** A config that names a plugin twice gets one copy of its classes, as in Embulk. */
    private static final Map<List<Path>, PluginLoader> LOADERS = new ConcurrentHashMap<>();

    static {
        registerAsParallelCapable();
    }

    private PluginLoader(List<Path> jars) {
        super("embulk-plugin", jars.stream().map(UserJars::url).toArray(URL[]::new), getPlatformClassLoader());
    }

    static PluginLoader of(List<Path> jars) {
        return LOADERS.computeIfAbsent(jars, PluginLoader::new);
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        try {
            if (SHARED.stream().anyMatch(name::startsWith)) {
                return PluginLoader.class.getClassLoader().loadClass(name);
            }
        } catch (ClassNotFoundException notInTheSpi) {
            // Some libraries, such as Jackson's module for MessagePack, have classes in a shared package.
        }
        return super.loadClass(name, resolve);
    }
}
