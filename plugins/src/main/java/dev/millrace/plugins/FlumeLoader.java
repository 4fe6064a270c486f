package dev.millrace.plugins;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Loads Flume plugins apart from Millrace's own libraries: with Flume's jars, the libraries that such plugins count on,
 * and the bridge. As in Flume, all plugins share it, and Flume's jars come before theirs.
 */
final class FlumeLoader extends URLClassLoader {
    /** Millrace and the plugins exchange objects of these packages, so both must see the same classes. */
    private static final List<String> SHARED = List.of("dev.millrace.api.", "org.slf4j.", "org.apache.logging.log4j.");

    /** Plugins expect these packages in a Flume installation. Millrace's copy is used if a plugin brings none. */
    private static final List<String> FALLBACK = List.of("org.apache.hadoop.", "org.apache.kafka.");

    private final List<Path> nativeFolders;

    FlumeLoader(UserJars jars) throws IOException {
        super("flume-plugins", new URL[0], getPlatformClassLoader());
        nativeFolders = jars.nativeFolders();
        addURL(FlumeLoader.class.getProtectionDomain().getCodeSource().getLocation());
        List<Path> flumeJars = UserJars.jarsIn(library());
        Stream.concat(flumeJars.stream(), jars.entries().stream())
                .map(UserJars::url)
                .forEach(this::addURL);
    }

    /** The folder of Flume's jars, which the launcher names. */
    static Path library() {
        return Path.of(System.getProperty("millrace.flume.lib", "flume"));
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        ClassLoader own = FlumeLoader.class.getClassLoader();
        if (SHARED.stream().anyMatch(name::startsWith)) {
            return own.loadClass(name);
        }
        try {
            return super.loadClass(name, resolve);
        } catch (ClassNotFoundException e) {
            if (FALLBACK.stream().anyMatch(name::startsWith)) {
                return own.loadClass(name);
            }
            throw e;
        }
    }

    @Override
    protected @Nullable String findLibrary(String name) {
        return nativeFolders.stream()
                .map(folder -> folder.resolve(System.mapLibraryName(name)).toAbsolutePath())
                .filter(Files::exists)
                .map(Path::toString)
                .findFirst()
                .orElse(null);
    }
}
