package dev.millrace.api.config;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigOrigin;
import com.typesafe.config.ConfigUtil;
import com.typesafe.config.ConfigValue;
import com.typesafe.config.ConfigValueFactory;
import java.io.File;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The keys under one prefix of a config, read through their declarations.
 *
 * <p>The {@link Config} is flat: each key is one name, dots included. A tree would lose every key that is both a value
 * and a prefix, such as {@code serializer}.
 */
public final class Settings {
    private final String prefix;
    private final Config values;
    private final ConfigOrigin declaredAt;
    private final Catalog catalog;
    private final Problems problems;

    private Settings(String prefix, Config values, ConfigOrigin declaredAt, Catalog catalog, Problems problems) {
        this.prefix = prefix;
        this.values = values;
        this.declaredAt = declaredAt;
        this.catalog = catalog;
        this.problems = problems;
    }

    /** The whole of a config, from string values that carry their origins. */
    public static Settings of(Map<String, ConfigValue> values, ConfigOrigin file, Catalog catalog, Problems problems) {
        return new Settings("", ConfigValueFactory.fromMap(values).toConfig(), file, catalog, problems);
    }

    /** The keys that begin with {@code name} and a dot, without that. A missing one is reported at {@code origin}. */
    public Settings under(String name, ConfigOrigin origin) {
        Map<String, ConfigValue> inner = new HashMap<>();
        String start = name + ".";
        values.root().forEach((key, value) -> {
            if (key.startsWith(start)) {
                inner.put(key.substring(start.length()), value);
            }
        });
        return new Settings(prefix + start, ConfigValueFactory.fromMap(inner).toConfig(), origin, catalog, problems);
    }

    public SortedSet<String> keys() {
        return new TreeSet<>(values.root().keySet());
    }

    /** Every key with its text. */
    public Map<String, String> asMap() {
        return keys().stream().collect(Collectors.toMap(key -> key, this::text));
    }

    /** Reads a setting's text as another type, where that applies only together with other settings. */
    public <T> T as(Setting<String> setting, ValueType<T> type) {
        try {
            return type.parser().apply(get(setting));
        } catch (IllegalArgumentException e) {
            throw invalid(setting, String.valueOf(e.getMessage()));
        }
    }

    /** The value of a setting that is required or has a default. */
    public <T> T get(Setting<T> setting) {
        return find(setting).orElseThrow(() -> invalid(setting, "is required"));
    }

    /** The value or the default, if there is either. */
    public <T> Optional<T> find(Setting<T> setting) {
        Optional<T> given = givenKey(setting).map(key -> parse(setting, key));
        return given.or(() -> setting.defaultText().map(setting.type().parser()));
    }

    public boolean isSet(Setting<?> setting) {
        return givenKey(setting).isPresent();
    }

    /** The members of a family, by what follows its name. */
    public <T> Map<String, T> family(Setting<T> setting) {
        Map<String, T> members = new LinkedHashMap<>();
        for (String key : keys()) {
            if (setting.claims(key)) {
                members.put(key.substring(setting.key().length() + 1), parse(setting, key));
            }
        }
        return members;
    }

    /** Makes the component that a nested setting names. */
    public <T> T nested(Class<T> kind, Setting<String> setting) {
        return under(setting.key(), origin(setting)).create(type(kind, setting), List.of());
    }

    /** The type that a setting names. */
    public <T> ComponentType<T> type(Class<T> kind, Setting<String> setting) {
        String name = get(setting);
        return catalog.find(kind, name).orElseThrow(() -> {
            List<String> known = catalog.ofKind(kind).stream()
                    .map(ComponentType::name)
                    .sorted()
                    .toList();
            String what = kind.getSimpleName().toLowerCase(Locale.ROOT);
            return invalid(
                    setting,
                    "Millrace has no " + what + " of this type. It has " + String.join(", ", known)
                            + (name.contains(".")
                                    ? ". If it is a plugin, put its jar into plugins.d or --plugins-path"
                                    : Spelling.hint(name, known)));
        });
    }

    /**
     * Checks these settings against a type's and makes the component.
     *
     * @param common settings that the caller reads itself
     * @throws InvalidSettings after reporting every problem
     */
    public <T> T create(ComponentType<T> type, List<Setting<?>> common) {
        warnOfUnknownKeys(
                Stream.concat(type.settings().stream(), common.stream()).toList());
        boolean valid = true;
        for (Setting<?> setting : type.settings()) {
            valid &= attempt(() -> check(setting)).isPresent();
        }
        if (!valid) {
            throw new InvalidSettings();
        }
        return type.factory().apply(this);
    }

    /** Runs a step that may report problems, so that the next step can report its own. */
    public static <T> Optional<T> attempt(Supplier<T> step) {
        try {
            return Optional.of(step.get());
        } catch (InvalidSettings reported) {
            return Optional.empty();
        }
    }

    public void warnOfUnknownKeys(List<Setting<?>> declared) {
        for (String key : keys()) {
            if (declared.stream().noneMatch(setting -> setting.claims(key))) {
                warn(
                        key,
                        "is not a known key and has no effect"
                                + Spelling.hint(
                                        key, declared.stream().map(Setting::key).toList()));
            }
        }
    }

    public void warn(Setting<?> setting, String message) {
        warn(givenKey(setting).orElse(setting.key()), message);
    }

    public void warn(String key, String message) {
        problems.warning(origin(key), prefix + key + " " + message);
    }

    /** Reports an error at a setting. Throw the result, unless there is more to check. */
    public InvalidSettings invalid(Setting<?> setting, String message) {
        return invalid(setting, givenKey(setting).orElse(setting.key()), message);
    }

    /** Reports an error at one key of a setting, such as a member of a family. */
    public InvalidSettings invalid(Setting<?> setting, String key, String message) {
        String subject = prefix + key;
        if (values.root().containsKey(key)) {
            subject +=
                    setting.is(Setting.Trait.SECRET) ? ":" : " = " + text(key).replaceFirst("://.*@", "://***@") + ":";
        }
        problems.error(origin(key), subject + " " + message);
        return new InvalidSettings();
    }

    public ConfigOrigin origin(Setting<?> setting) {
        return origin(givenKey(setting).orElse(setting.key()));
    }

    /** The file that a key names: beside the config if it is there, else from the working folder. */
    public File file(String key) {
        File beside = new File(
                new File(String.valueOf(origin(key).filename()))
                        .getAbsoluteFile()
                        .getParentFile(),
                text(key));
        return beside.exists() ? beside : new File(text(key));
    }

    private ConfigOrigin origin(String key) {
        ConfigValue value = values.root().get(key);
        return value == null ? declaredAt : value.origin();
    }

    private Setting<?> check(Setting<?> setting) {
        if (setting.is(Setting.Trait.FAMILY)) {
            if (family(setting).isEmpty() && setting.is(Setting.Trait.REQUIRED)) {
                throw invalid(setting, setting.key() + ".NAME", "is required");
            }
        } else if (find(setting).isEmpty() && setting.is(Setting.Trait.REQUIRED)) {
            throw invalid(setting, "is required");
        }
        givenKey(setting)
                .filter(setting.oldKeys()::contains)
                .ifPresent(old -> warn(old, "is an old name for " + setting.key()));
        return setting;
    }

    private Optional<String> givenKey(Setting<?> setting) {
        return Stream.concat(Stream.of(setting.key()), setting.oldKeys().stream())
                .filter(values.root()::containsKey)
                .findFirst();
    }

    private <T> T parse(Setting<T> setting, String key) {
        String text = text(key);
        if (setting.type().equals(ValueType.BOOLEAN)
                && !text.equalsIgnoreCase("true")
                && !text.equalsIgnoreCase("false")) {
            warn(key, "= " + text + " is read as false, as Flume reads it; write true or false");
        }
        try {
            return setting.type().parser().apply(text);
        } catch (IllegalArgumentException e) {
            throw invalid(setting, key, String.valueOf(e.getMessage()));
        }
    }

    private String text(String key) {
        return values.getString(ConfigUtil.joinPath(key));
    }
}
