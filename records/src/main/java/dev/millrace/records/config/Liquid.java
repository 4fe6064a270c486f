package dev.millrace.records.config;

import dev.millrace.api.config.ConfigException;
import dev.millrace.api.config.Origin;
import dev.millrace.records.liquid.LiquidException;
import dev.millrace.records.liquid.Template;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.ZoneId;
import java.util.Map;

/** Renders a config's template as Embulk does: {@code env} is the only variable, and includes are beside the config. */
final class Liquid {
    private Liquid() {}

    static String render(String text, Path file, Map<String, String> environment) {
        try {
            return parse(text, file)
                    .render(
                            Map.of("env", environment),
                            name -> include(file, name),
                            Clock.system(ZoneId.systemDefault()));
        } catch (LiquidException e) {
            throw new ConfigException(Origin.of(e.file()).atLine(e.line()), String.valueOf(e.getMessage()));
        }
    }

    private static Template include(Path config, String name) {
        Path named = config.resolveSibling(name);
        Path file = named.resolveSibling("_" + named.getFileName() + ".yml.liquid");
        if (Files.notExists(file)) {
            throw new IllegalArgumentException("there is no file " + file + " to include");
        }
        return parse(YamlReader.text(file), file);
    }

    private static Template parse(String text, Path file) {
        return new Template(text.startsWith("\uFEFF") ? text.substring(1) : text, file);
    }
}
