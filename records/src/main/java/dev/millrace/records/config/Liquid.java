package dev.millrace.records.config;

import dev.millrace.api.config.ConfigException;
import dev.millrace.records.liquid.Template;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Renders a config's template as Embulk does: {@code env} is the only variable, and includes are beside the config. */
public final class Liquid {
    private static final int MAX_FILES = 1000;
    private static final Pattern INCLUDE = Pattern.compile("\\{%-?\\s*include\\s+['\"]([^'\"]+)");

    private Liquid() {}

    /** Lists a config and, if it is a template, the files that it includes by a literal name, at any depth. */
    public static List<File> withIncludes(File config) {
        List<File> files = new ArrayList<>(List.of(config));
        for (int i = 0; i < Math.min(files.size(), MAX_FILES); i++) {
            try {
                if (files.get(i).getName().endsWith(".liquid") && files.get(i).isFile()) {
                    INCLUDE.matcher(YamlReader.text(files.get(i).toPath()))
                            .results()
                            .map(include -> includedFile(config.toPath(), include.group(1))
                                    .toFile())
                            .filter(file -> !files.contains(file))
                            .forEach(files::add);
                }
            } catch (ConfigException | InvalidPathException ignored) {
                // Rendering the template reports this.
            }
        }
        return files;
    }

    private static Path includedFile(Path config, String name) {
        Path named = config.resolveSibling(name);
        return named.resolveSibling("_" + named.getFileName() + ".yml.liquid");
    }

    static String render(String text, Path file, Map<String, String> environment) {
        return parse(text, file)
                .render(Map.of("env", environment), name -> include(file, name), Clock.system(ZoneId.systemDefault()));
    }

    private static Template include(Path config, String name) {
        Path file = includedFile(config, name);
        if (Files.notExists(file)) {
            throw new IllegalArgumentException("there is no file " + file + " to include");
        }
        return parse(YamlReader.text(file), file);
    }

    private static Template parse(String text, Path file) {
        return new Template(text.startsWith("\uFEFF") ? text.substring(1) : text, file);
    }
}
