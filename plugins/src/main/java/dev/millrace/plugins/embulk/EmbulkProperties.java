package dev.millrace.plugins.embulk;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Embulk's system properties: the options given with {@code -X}, and below them those in {@code embulk.properties} in
 * Embulk's home folder.
 */
public record EmbulkProperties(Path home, Map<String, String> given, Map<String, String> stored) {
    /** The command line passes each option on as a system property with this prefix. */
    public static final String PREFIX = "millrace.embulk.";

    private static final String FILE = "embulk.properties";

    public static EmbulkProperties find() {
        Map<String, String> given = new HashMap<>();
        System.getProperties().stringPropertyNames().stream()
                .filter(name -> name.startsWith(PREFIX))
                .forEach(name -> given.put(name.substring(PREFIX.length()), System.getProperty(name)));
        Path home = Optional.ofNullable(given.get("embulk_home"))
                .or(() -> Optional.ofNullable(System.getenv("EMBULK_HOME")))
                .map(folder -> Path.of(folder).toAbsolutePath())
                .orElseGet(EmbulkProperties::nearestHome);
        return new EmbulkProperties(home, given, read(home.resolve(FILE)));
    }

    /** Looks for {@code .embulk} in the working folder and, inside the user's home, in the folders above it. */
    private static Path nearestHome() {
        Path user = Path.of(System.getProperty("user.home"));
        Path start = Path.of("").toAbsolutePath();
        return Stream.iterate(
                        start,
                        folder -> folder != null && (folder.equals(start) || folder.startsWith(user)),
                        Path::getParent)
                .map(folder -> folder.resolve(".embulk"))
                .filter(folder -> Files.exists(folder.resolve(FILE)))
                .findFirst()
                .orElse(user.resolve(".embulk"));
    }

    private static Map<String, String> read(Path file) {
        if (!Files.exists(file)) {
            return Map.of();
        }
        try (InputStream in = Files.newInputStream(file)) {
            Properties properties = new Properties();
            properties.load(in);
            return properties.stringPropertyNames().stream()
                    .collect(Collectors.toMap(
                            key -> key, key -> properties.getProperty(key).strip()));
        } catch (IOException e) {
            throw new UncheckedIOException("cannot read " + file, e);
        }
    }

    public Path file() {
        return home.resolve(FILE);
    }

    public Optional<String> get(String key) {
        return Optional.ofNullable(given.getOrDefault(key, stored.get(key)));
    }

    /** A relative path starts at the working folder if it was given, and at the home folder if it is stored. */
    public Optional<Path> folder(String key) {
        return get(key).map(path -> given.containsKey(key) ? Path.of(path).toAbsolutePath() : home.resolve(path));
    }

    public Path mavenRepository() {
        return folder("m2_repo")
                .or(() -> Optional.ofNullable(System.getenv("M2_REPO")).map(Path::of))
                .orElse(home.resolve("lib/m2/repository"));
    }
}
