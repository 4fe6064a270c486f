package dev.millrace.plugins;

import dev.millrace.api.config.Shipper;
import dev.millrace.api.load.Data;
import dev.millrace.storage.LocalFiles;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The jars and class folders of users' plugins.
 *
 * @param nativeFolders where their native libraries are
 */
public record UserJars(List<Path> entries, List<Path> nativeFolders) {
    /** Finds the jars from the system properties that the launcher sets. */
    static UserJars find() {
        try {
            List<Path> entries = new ArrayList<>();
            List<Path> nativeFolders = new ArrayList<>();
            for (Path folder : paths("millrace.plugins.path")) {
                entries.addAll(jarsIn(folder));
                for (Path plugin : LocalFiles.list(folder)) {
                    entries.addAll(jarsIn(plugin.resolve("lib")));
                    entries.addAll(jarsIn(plugin.resolve("libext")));
                    nativeFolders.add(plugin.resolve("native"));
                }
            }
            for (Path entry : paths("millrace.plugins.classpath")) {
                entries.addAll(entry.endsWith("*") ? jarsIn(LocalFiles.parent(entry)) : List.of(entry));
            }
            return new UserJars(entries, nativeFolders);
        } catch (IOException e) {
            throw new UncheckedIOException("cannot list the plugins", e);
        }
    }

    /** Makes the class loader of native plugins, which see Millrace's own classes. */
    URLClassLoader loader() {
        return new URLClassLoader(
                "plugins", entries.stream().map(UserJars::url).toArray(URL[]::new), UserJars.class.getClassLoader());
    }

    /** Reads a system property that holds a list of paths. */
    public static List<Path> paths(String property) {
        return Stream.of(System.getProperty(property, "").split(File.pathSeparator, -1))
                .filter(path -> !path.isEmpty())
                .map(path -> Path.of(path).toAbsolutePath())
                .toList();
    }

    public static List<Path> jarsIn(Path folder) throws IOException {
        return Files.isDirectory(folder)
                ? LocalFiles.list(folder).stream()
                        .filter(file -> file.toString().endsWith(".jar"))
                        .toList()
                : List.of();
    }

    public static URL url(Path path) {
        try {
            return path.toUri().toURL();
        } catch (MalformedURLException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Sends those of some files and folders that exist to a cluster's executors, and returns their paths there. */
    public static List<String> ship(List<Path> paths, Shipper files) throws IOException {
        List<String> shipped = new ArrayList<>();
        for (Path path : paths) {
            if (Files.exists(path)) {
                shipped.add(files.ship(path));
            }
        }
        return shipped;
    }

    /** Finds, on an executor, what {@link #ship} has sent. */
    public static List<Path> shipped(Data shared, String key, Path files) {
        return shared.texts(key).stream().map(files::resolve).toList();
    }
}
