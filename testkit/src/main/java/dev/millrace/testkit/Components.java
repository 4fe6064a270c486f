package dev.millrace.testkit;

import com.typesafe.config.ConfigOriginFactory;
import com.typesafe.config.ConfigValue;
import com.typesafe.config.ConfigValueFactory;
import dev.millrace.api.config.Catalog;
import dev.millrace.api.config.Problems;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Makes components as a config would. */
public final class Components {
    private static final Catalog CATALOG = Catalog.load();
    private static final Setting<String> TYPE = Setting.text("type", "The type.");

    private Components() {}

    /**
     * Makes a component from settings written as {@code key=value}.
     *
     * @throws IllegalArgumentException with the problems, if there is an error or a warning
     */
    public static <T> T create(Class<T> kind, String type, String... settings) {
        Map<String, ConfigValue> values = new HashMap<>(Map.of("type", ConfigValueFactory.fromAnyRef(type)));
        for (String setting : settings) {
            String[] parts = setting.split("=", 2);
            values.put(parts[0], ConfigValueFactory.fromAnyRef(parts[1]));
        }
        Problems problems = new Problems();
        Settings keys = Settings.of(values, ConfigOriginFactory.newSimple("test"), CATALOG, problems);
        return Settings.attempt(() -> keys.create(keys.type(kind, TYPE), List.of(TYPE)))
                .filter(component -> problems.all().isEmpty())
                .orElseThrow(() -> new IllegalArgumentException(problems.all().toString()));
    }

    /** Some settings and then more, which win. */
    public static String[] with(List<String> settings, String... more) {
        return Stream.concat(settings.stream(), Stream.of(more)).toArray(String[]::new);
    }
}
