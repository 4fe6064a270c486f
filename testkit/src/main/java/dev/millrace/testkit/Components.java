package dev.millrace.testkit;

import dev.millrace.api.config.Node;
import dev.millrace.api.config.Origin;
import dev.millrace.api.config.Problems;
import dev.millrace.api.config.Registry;
import dev.millrace.api.config.Settings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Makes components as a config would. */
public final class Components {
    private static final Registry REGISTRY = Registry.load();

    private Components() {}

    /**
     * Makes a component from settings written as {@code key=value}.
     *
     * @throws IllegalArgumentException with the problems, if there is an error or a warning
     */
    public static <T> T create(Class<T> kind, String type, String... settings) {
        return createWithWarnings(0, kind, type, settings);
    }

    /** Makes a component whose settings must cause so many warnings. */
    public static <T> T createWithWarnings(int warnings, Class<T> kind, String type, String... settings) {
        Map<String, String> values = new HashMap<>(Map.of("type", type));
        for (String setting : settings) {
            String[] parts = setting.split("=", 2);
            values.put(parts[0], parts[1]);
        }
        Problems problems = new Problems();
        Settings keys = Settings.flat(Node.of(values, Origin.of("test")), REGISTRY, problems);
        return keys.attempt(() -> keys.create(kind))
                .filter(component -> problems.all().size() == warnings)
                .orElseThrow(() -> new IllegalArgumentException(problems.all().toString()));
    }

    /** Concatenates two lists of settings. The later ones override the earlier. */
    public static String[] with(List<String> settings, String... more) {
        return Stream.concat(settings.stream(), Stream.of(more)).toArray(String[]::new);
    }
}
