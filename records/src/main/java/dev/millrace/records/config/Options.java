package dev.millrace.records.config;

import dev.millrace.api.config.Problems;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Spelling;
import dev.millrace.api.config.ValueType;
import dev.millrace.api.page.BadValue;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** One mapping of a YAML config, read through declared settings. A mistake throws {@link ConfigException}. */
public final class Options {
    public static final Setting<String> TYPE =
            Setting.text("type", "The component.").required();

    private final Node.Mapping node;
    private final String prefix;
    private final Registry registry;
    private final Consumer<Problems.Problem> warnings;

    /** The whole of a config. */
    public Options(Node.Mapping node, Registry registry, Consumer<Problems.Problem> warnings) {
        this(node, "", registry, warnings);
    }

    private Options(Node.Mapping node, String prefix, Registry registry, Consumer<Problems.Problem> warnings) {
        this.node = node;
        this.prefix = prefix;
        this.registry = registry;
        this.warnings = warnings;
    }

    /** Declares a setting to read with {@link #items} or {@link #texts}. */
    public static Setting<String> list(String key, String about) {
        return Setting.of(key, ValueType.TEXT.named("list"), about);
    }

    /** Declares a setting to read with {@link #section} or {@link #textMap}. */
    public static Setting<String> mapping(String key, String about) {
        return Setting.of(key, ValueType.TEXT.named("mapping"), about);
    }

    public Node.Mapping node() {
        return node;
    }

    /** These options, and the given ones where they have none. */
    public Options withDefaults(Map<String, ?> defaults) {
        return new Options(node.withDefaults(Node.of(defaults, node.origin())), prefix, registry, warnings);
    }

    /** Options that only name a type. */
    public Options ofType(String name) {
        return new Options(Node.of(Map.of(TYPE.key(), name), node.origin()), "", registry, warnings);
    }

    /** Whether the key is there, even with a null. */
    public boolean mentions(Setting<?> setting) {
        return node.members().containsKey(keyOf(setting));
    }

    public boolean isSet(Setting<?> setting) {
        return value(setting).isPresent();
    }

    /** The value of a setting that is required or has a default. */
    public <T> T get(Setting<T> setting) {
        return find(setting).orElseThrow(() -> invalid(setting, "is required"));
    }

    /** The value or the default, if there is either. */
    public <T> Optional<T> find(Setting<T> setting) {
        return value(setting)
                .map(value -> parse(setting, text(setting, value)))
                .or(() -> setting.defaultText().map(setting.type().parser()));
    }

    /** The same, except that a null turns the default off. */
    public <T> Optional<T> findUnlessNull(Setting<T> setting) {
        return mentions(setting) && !isSet(setting) ? Optional.empty() : find(setting);
    }

    /** A mapping; an empty one if it is not set. */
    public Options section(Setting<?> setting) {
        return child(setting, value(setting).orElseGet(() -> Node.of(Map.of(), node.origin())));
    }

    /** The mappings of a list. */
    public List<Options> items(Setting<?> setting) {
        return nodes(setting).stream().map(item -> child(setting, item)).toList();
    }

    /** The scalars of a list. */
    public List<String> texts(Setting<?> setting) {
        return nodes(setting).stream().map(item -> text(setting, item)).toList();
    }

    public List<Node> nodes(Setting<?> setting) {
        return value(setting)
                .map(value -> value instanceof Node.Sequence list ? list.items() : List.of(value))
                .orElse(List.of());
    }

    /** The scalars of a mapping. */
    public Map<String, String> textMap(Setting<?> setting) {
        Map<String, String> texts = new LinkedHashMap<>();
        section(setting).node.members().forEach((key, value) -> texts.put(key, text(setting, value)));
        return texts;
    }

    /** The mappings of a mapping. */
    public Map<String, Options> sections(Setting<?> setting) {
        Options parent = section(setting);
        Map<String, Options> sections = new LinkedHashMap<>();
        parent.node.members().keySet().forEach(key -> sections.put(key, parent.section(Setting.text(key, ""))));
        return sections;
    }

    /** Makes the component that {@code type} names. */
    public <T> T create(Class<T> kind) {
        Component<T> component = component(kind);
        return component
                .factory()
                .apply(check(Stream.concat(Stream.of(TYPE), component.settings().stream())
                        .toList()));
    }

    private <T> Component<T> component(Class<T> kind) {
        // Embulk can name a plugin by its Maven coordinates, and YAML reads the name null as no value.
        String name = node.members().get(TYPE.key()) instanceof Node.Mapping
                ? section(TYPE).get(Setting.text("name", ""))
                : mentions(TYPE) ? find(TYPE).orElse("null") : get(TYPE);
        return registry.find(kind, name).orElseThrow(() -> {
            List<String> known = registry.ofKind(kind).stream()
                    .map(component -> component.names().get(0))
                    .sorted()
                    .toList();
            return invalid(
                    TYPE,
                    "Millrace has no such " + kind.getSimpleName().toLowerCase(Locale.ROOT) + ". It has "
                            + String.join(", ", known) + Spelling.hint(name, known));
        });
    }

    /** Checks that the required keys are there, and reports those that are not declared as {@link UnknownKey} decides. */
    public Options check(List<? extends Setting<?>> declared) {
        node.members().forEach((key, value) -> {
            if (declared.stream().noneMatch(setting -> setting.claims(key))) {
                Problems.Problem problem = new UnknownKey(prefix, key, value, node).problem(declared);
                if (problem.isError()) {
                    throw new ConfigException(problem.origin(), problem.message());
                }
                warnings.accept(problem);
            }
        });
        for (Setting<?> setting : declared) {
            if (setting.is(Setting.Trait.REQUIRED) && !(setting.equals(TYPE) ? mentions(setting) : isSet(setting))) {
                throw invalid(setting, "is required");
            }
        }
        return this;
    }

    /** Runs a step in which an {@link IllegalArgumentException} or a {@link BadValue} is a mistake in a setting. */
    public <T> T blame(Setting<?> setting, Supplier<T> step) {
        try {
            return step.get();
        } catch (IllegalArgumentException | BadValue e) {
            throw invalid(setting, String.valueOf(e.getMessage()));
        }
    }

    public void warn(Setting<?> setting, String message) {
        warnings.accept(new Problems.Problem(false, value(setting).orElse(node).origin(), Secrets.redact(message)));
    }

    public ConfigException invalid(Setting<?> setting, String message) {
        Node value = node.members().get(keyOf(setting));
        String shown = "";
        String reason = message;
        if (value instanceof Node.Scalar scalar) {
            boolean secret = setting.is(Setting.Trait.SECRET) || Secrets.isSecretKey(setting.key());
            // The value is redacted before it is shortened, which could cut off the at sign that marks a password.
            String safe = BadValue.quote(secret ? "***" : Secrets.redact(scalar.text()));
            shown = secret ? "" : " " + safe;
            reason = message.replace(BadValue.quote(scalar.text()), safe);
        }
        return new ConfigException(
                value == null ? node.origin() : value.origin(),
                prefix + keyOf(setting) + (value == null ? " " : shown + ": ") + reason);
    }

    private String keyOf(Setting<?> setting) {
        return Stream.concat(Stream.of(setting.key()), setting.oldKeys().stream())
                .filter(node.members()::containsKey)
                .findFirst()
                .orElse(setting.key());
    }

    private Optional<Node> value(Setting<?> setting) {
        return Optional.ofNullable(node.members().get(keyOf(setting)))
                .filter(value -> !(value instanceof Node.Scalar scalar) || scalar.plain() != null);
    }

    private Options child(Setting<?> setting, Node value) {
        if (value instanceof Node.Mapping mapping) {
            return new Options(mapping, prefix + keyOf(setting) + ".", registry, warnings);
        }
        throw new ConfigException(
                value.origin(), prefix + keyOf(setting) + ": write keys with values here, such as {name: value}");
    }

    private String text(Setting<?> setting, Node value) {
        if (value instanceof Node.Scalar scalar) {
            return scalar.text();
        }
        throw invalid(setting, "write a single value, in quotes if it has brackets");
    }

    private <T> T parse(Setting<T> setting, String text) {
        if (!setting.type().equals(ValueType.BOOLEAN)) {
            return blame(setting, () -> setting.type().parser().apply(text));
        }
        if (!text.matches("(?i)true|yes|on|false|no|off")) {
            throw invalid(setting, "write true or false");
        }
        return setting.type().parser().apply(Boolean.toString(text.matches("(?i)true|yes|on")));
    }
}
