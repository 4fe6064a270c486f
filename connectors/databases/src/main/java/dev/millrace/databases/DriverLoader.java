package dev.millrace.databases;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Loads a user's JDBC driver. Its own classes win over Millrace's, which has some drivers built in, and Millrace's supply what it
 * lacks, such as a logging API.
 */
final class DriverLoader extends URLClassLoader {
    /** A driver may load a native library, so each is loaded once, and stays for the life of the process. */
    private static final Map<Path, DriverLoader> LOADERS = new HashMap<>();

    private DriverLoader(URL[] jars) {
        super(jars, ClassLoader.getPlatformClassLoader());
    }

    /** Returns the loader of a jar, or of all the jars in a folder. */
    static synchronized ClassLoader of(Path path) throws IOException {
        Path real = path.toRealPath();
        DriverLoader loader = LOADERS.get(real);
        if (loader == null) {
            List<URL> jars = new ArrayList<>();
            for (Path file : Files.isDirectory(real) ? jarsIn(real) : List.of(real)) {
                jars.add(file.toUri().toURL());
            }
            loader = new DriverLoader(jars.toArray(URL[]::new));
            LOADERS.put(real, loader);
        }
        return loader;
    }

    private static List<Path> jarsIn(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.filter(file -> file.toString().endsWith(".jar"))
                    .sorted()
                    .toList();
        }
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        try {
            return super.findClass(name);
        } catch (ClassNotFoundException e) {
            return DriverLoader.class.getClassLoader().loadClass(name);
        }
    }
}
