package dev.millrace.plugins.embulk;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.millrace.plugins.UserJars;
import dev.millrace.storage.LocalFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.jar.JarFile;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A plugin's class, and the jars that hold it and its libraries. */
public record PluginJars(String mainClass, List<Path> jars) {
    private static final Pattern GEM_REGISTRATION = Pattern.compile(
            "JavaPlugin\\s*\\.register_\\w+[\\s(]+[\"':]?[\\w-]+[\"']?\\s*,\\s*[\"']([\\w.$]+)[\"']\\s*,"
                    + "\\s*File\\.expand_path[\\s(]+[\"']([^\"']+)[\"']\\s*,\\s*(__FILE__|__dir__)");

    /** Reads the class from the manifest of the first jar. */
    static PluginJars ofManifest(List<Path> jars) throws IOException {
        return new PluginJars(attribute(jars.get(0), "Main-Class"), jars);
    }

    /** Reads an attribute, such as {@code Category}, by which a jar describes its plugin. */
    public static String attribute(Path jar, String name) throws IOException {
        try (JarFile file = new JarFile(jar.toFile())) {
            return Optional.ofNullable(file.getManifest())
                    .map(manifest -> manifest.getMainAttributes().getValue("Embulk-Plugin-" + name))
                    .orElseThrow(() -> new IOException(
                            jar + " is not an Embulk plugin: its manifest has no Embulk-Plugin-" + name));
        }
    }

    /**
     * Reads the Ruby file of a gem that only wraps jars. Such a file is one call, which names the class and the folder of the
     * jars, so Ruby need not be started. The result is empty for a plugin that is written in Ruby.
     */
    static Optional<PluginJars> ofGem(Path script) throws IOException {
        Matcher call = GEM_REGISTRATION.matcher(Files.readString(script, ISO_8859_1));
        if (!call.find()) {
            return Optional.empty();
        }
        Path base = call.group(3).equals("__FILE__") ? script : LocalFiles.parent(script);
        return Optional.of(new PluginJars(
                call.group(1), UserJars.jarsIn(base.resolve(call.group(2)).normalize())));
    }
}
