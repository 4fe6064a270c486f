package dev.millrace.api.config;

import dev.millrace.api.page.BadValue;
import java.io.File;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * One part of a config, read through the {@link Setting}s that declare its keys. A method that finds an error records it
 * in the config's {@link Problems} and throws {@link ConfigException}.
 */
public final class Settings {
    /** The key that names a component's type. */
    public static final Setting<String> TYPE =
            Setting.text("type", "The component.").required();

    /** What all parts of one config share. */
    private record Config(Dialect dialect, Registry registry, Problems problems) {}

    private final Config config;
    private final String prefix;
    private final Node.Mapping node;

    private Settings(Config config, String prefix, Node.Mapping node) {
        this.config = config;
        this.prefix = prefix;
        this.node = node;
    }

    /**
     * Reads a config by Flume's rules. Each key is one name, dots included, and each value is text. A tree would lose every
     * key that is both a value and a prefix, such as {@code serializer}.
     */
    public static Settings flat(Node.Mapping properties, Registry registry, Problems problems) {
        return new Settings(new Config(Dialect.FLUME, registry, problems), "", properties);
    }

    /** Reads a config by Embulk's rules: a tree with lists and nulls. Each warning is passed on when it is found. */
    public static Settings tree(Node.Mapping yaml, Registry registry, Consumer<Problems.Problem> warnings) {
        return new Settings(new Config(Dialect.EMBULK, registry, new Problems(warnings)), "", yaml);
    }

    // Single values

    /** Returns the value of a setting that is required or has a default. */
    public <T> T get(Setting<T> setting) {
        return find(setting).orElseThrow(() -> invalid(setting, "is required"));
    }

    /** Returns the value or the default, if there is either. A null counts as no value. */
    public <T> Optional<T> find(Setting<T> setting) {
        return value(setting)
                .map(value -> parse(setting, keyOf(setting), text(setting, value)))
                .or(() -> setting.defaultText().map(setting.type().parser()));
    }

    /** Works like {@link #find}, except that a null turns the default off. */
    public <T> Optional<T> findUnlessNull(Setting<T> setting) {
        return mentions(setting) && !isSet(setting) ? Optional.empty() : find(setting);
    }

    /** Reads a text setting as another type, for a value that matters only together with other settings. */
    public <T> T as(Setting<String> setting, ValueType<T> type) {
        return validate(setting, () -> type.parser().apply(get(setting)));
    }

    public boolean isSet(Setting<?> setting) {
        return value(setting).isPresent();
    }

    /** Whether the key is present, even with a null. */
    public boolean mentions(Setting<?> setting) {
        return node.members().containsKey(keyOf(setting));
    }

    /** Returns the file that a key names: the one beside the config if it exists, else the one in the working folder. */
    public File file(String key) {
        String name = text(key);
        File beside = new File(new File(origin(key).file()).getAbsoluteFile().getParentFile(), name);
        return beside.exists() ? beside : new File(name);
    }

    public Node.Mapping node() {
        return node;
    }

    public SortedSet<String> keys() {
        return new TreeSet<>(node.members().keySet());
    }

    /** Returns the text of a key that is present, without the help of a declaration. */
    public String text(String key) {
        return text(Setting.text(key, ""), node.members().getOrDefault(key, node));
    }

    /** Returns the text of every key. */
    public Map<String, String> asMap() {
        return byKey(this::text);
    }

    // Dotted keys, in a flat config

    /** Returns the keys that begin with a name and a dot, without that prefix. A missing key is reported at the origin. */
    public Settings under(String name, Origin origin) {
        String start = name + ".";
        Map<String, Node> inner = new LinkedHashMap<>();
        node.members().forEach((key, value) -> {
            if (key.startsWith(start)) {
                inner.put(key.substring(start.length()), value);
            }
        });
        return new Settings(config, prefix + start, new Node.Mapping(inner, origin));
    }

    /** Returns the values of a {@link Setting.Trait#FAMILY}, keyed by what follows the family's name. */
    public <T> Map<String, T> family(Setting<T> setting) {
        Map<String, T> members = new LinkedHashMap<>();
        for (String key : keys()) {
            if (setting.matches(key)) {
                members.put(key.substring(setting.key().length() + 1), parse(setting, key, text(key)));
            }
        }
        return members;
    }

    /** Makes the component that a {@link Setting.Trait#NESTED} setting names. */
    public <T> T nested(Class<T> kind, Setting<String> setting) {
        return under(setting.key(), origin(setting)).create(type(kind, setting), List.of());
    }

    // Lists and mappings, in a tree

    /** Returns a mapping, which is empty if the setting is not set. */
    public Settings section(Setting<?> setting) {
        return child(setting, value(setting).orElseGet(() -> Node.of(Map.of(), node.origin())));
    }

    /** Reads a mapping of mappings. */
    public Map<String, Settings> sections(Setting<?> setting) {
        Settings parent = section(setting);
        return parent.byKey(key -> parent.section(Setting.text(key, "")));
    }

    /** Reads a mapping of single values. */
    public Map<String, String> textMap(Setting<?> setting) {
        Settings parent = section(setting);
        return parent.byKey(key -> text(setting, parent.node.members().getOrDefault(key, node)));
    }

    /** Reads a list. A single value counts as a list of one. */
    public List<Node> nodes(Setting<?> setting) {
        return value(setting)
                .map(value -> value instanceof Node.Sequence list ? list.items() : List.of(value))
                .orElse(List.of());
    }

    /** Reads a list of mappings. */
    public List<Settings> items(Setting<?> setting) {
        return nodes(setting).stream().map(item -> child(setting, item)).toList();
    }

    /** Reads a list of mappings, in which a single value stands for a mapping of one key to that value. */
    public List<Settings> items(Setting<?> setting, Setting<?> key) {
        return nodes(setting).stream()
                .map(item -> child(
                        setting,
                        item instanceof Node.Scalar value
                                ? Node.of(Map.of(key.key(), value.text()), item.origin())
                                : item))
                .toList();
    }

    /** Reads a list of single values. */
    public List<String> texts(Setting<?> setting) {
        return nodes(setting).stream().map(item -> text(setting, item)).toList();
    }

    /** Returns these settings, with the given values for the keys that they lack. */
    public Settings withDefaults(Map<String, ?> defaults) {
        return new Settings(config, prefix, node.withDefaults(Node.of(defaults, node.origin())));
    }

    /** Returns these settings, with the given values in place of their own. */
    public Settings withValues(Map<String, ?> values) {
        Map<String, Node> members = new LinkedHashMap<>(node.members());
        values.forEach((key, value) ->
                members.put(key, Node.of(value, members.getOrDefault(key, node).origin())));
        return new Settings(config, prefix, new Node.Mapping(members, node.origin()));
    }

    /** Returns new settings that only name a type. */
    public Settings ofType(String name) {
        return new Settings(config, "", Node.of(Map.of(TYPE.key(), name), node.origin()));
    }

    // Components

    /** Makes the component that {@code type} names. */
    public <T> T create(Class<T> kind) {
        return create(type(kind, TYPE), List.of(TYPE));
    }

    /**
     * Checks these settings against a type's declarations, and makes the component.
     *
     * @param common further keys, which the caller reads itself
     */
    public <T> T create(ComponentType<T> type, List<Setting<?>> common) {
        check(type.settings(), common);
        long errorsBefore = config.problems.errorCount();
        T component = type.factory().apply(this);
        if (config.problems.errorCount() > errorsBefore) {
            throw config.problems.toException();
        }
        return component;
    }

    /** Finds the component type that a setting names. */
    public <T> ComponentType<T> type(Class<T> kind, Setting<String> setting) {
        String name = typeName(setting);
        Optional<ComponentType<T>> found = config.dialect == Dialect.FLUME
                ? config.registry.find(kind, name)
                : config.registry.findForLoader(kind, name, this);
        return found.orElseThrow(() -> invalid(
                setting,
                config.dialect.noSuchType(
                        kind.getSimpleName().toLowerCase(Locale.ROOT),
                        name,
                        config.registry.ofKind(kind).stream()
                                .map(ComponentType::name)
                                .sorted()
                                .toList())));
    }

    /** Returns the name of the type that a setting gives. */
    public String typeName(Setting<String> setting) {
        // Embulk can name a plugin by its Maven coordinates, and YAML reads the type named null as no value.
        return value(setting).orElse(null) instanceof Node.Mapping
                ? section(setting).get(Setting.text("name", ""))
                : mentions(setting) ? findUnlessNull(setting).orElse("null") : get(setting);
    }

    /** Returns the key under which these settings stand in a tree, such as {@code decoders}. */
    public String parentKey() {
        return prefix.replaceFirst("^(?:.*\\.)?(.*)\\.$", "$1");
    }

    // Checks and problems

    /** Reports every unknown key, missing key and invalid value, and then throws if any of them is an error. */
    public Settings check(List<? extends Setting<?>> declared) {
        return check(declared, List.of());
    }

    private Settings check(List<? extends Setting<?>> declared, List<Setting<?>> common) {
        List<Setting<?>> known =
                Stream.<Setting<?>>concat(declared.stream(), common.stream()).toList();
        boolean valid = true;
        for (Map.Entry<String, Node> member : node.members().entrySet()) {
            if (known.stream().noneMatch(setting -> setting.matches(member.getKey()))) {
                Problems.Problem problem =
                        new UnknownKey(prefix, member.getKey(), member.getValue(), node).problem(known, config.dialect);
                config.problems.add(problem);
                valid &= !problem.isError();
            }
        }
        for (Setting<?> setting : declared) {
            valid &= attempt(() -> checkValue(setting)).isPresent();
            for (Node entry : setting.entryKeys().isEmpty() ? List.<Node>of() : nodes(setting)) {
                valid &= attempt(() -> child(setting, entry).check(setting.entryKeys()))
                        .isPresent();
            }
        }
        if (!valid) {
            throw config.problems.toException();
        }
        return this;
    }

    private Setting<?> checkValue(Setting<?> setting) {
        boolean isFamily = setting.is(Setting.Trait.FAMILY);
        // A list or a mapping is checked by the code that reads it, which knows its shape.
        boolean present = isFamily
                ? !family(setting).isEmpty()
                : (isSet(setting) && !(value(setting).get() instanceof Node.Scalar))
                        || find(setting).isPresent();
        if (!present && setting.is(Setting.Trait.REQUIRED)) {
            throw invalid(setting, keyOf(setting) + (isFamily ? ".NAME" : ""), "is required");
        }
        if (config.dialect == Dialect.FLUME && !keyOf(setting).equals(setting.key())) {
            warn(setting, "is an old name for " + setting.key());
        }
        return setting;
    }

    /** Runs a step, and reports an {@link IllegalArgumentException} or a {@link BadValue} from it as an error in a setting. */
    public <T> T validate(Setting<?> setting, Supplier<T> step) {
        return validate(setting, keyOf(setting), step);
    }

    private <T> T validate(Setting<?> setting, String key, Supplier<T> step) {
        try {
            return step.get();
        } catch (IllegalArgumentException | BadValue e) {
            throw invalid(setting, key, String.valueOf(e.getMessage()));
        }
    }

    /** Runs a step whose errors must not hide those of later steps. The result is empty if it failed. */
    public <T> Optional<T> attempt(Supplier<T> step) {
        return config.problems.attempt(step);
    }

    public Registry registry() {
        return config.registry;
    }

    /** Returns the problems of the whole config. */
    public Problems problems() {
        return config.problems;
    }

    public void warn(Setting<?> setting, String message) {
        warn(keyOf(setting), redact(setting, keyOf(setting), message));
    }

    /** Warns at a key's line. In a flat config the key is put before the message, as its subject. */
    public void warn(String key, String message) {
        config.problems.warning(origin(key), config.dialect == Dialect.FLUME ? prefix + key + " " + message : message);
    }

    /** Records an error in a setting. Throw the result, unless there is more to check. */
    public ConfigException invalid(Setting<?> setting, String message) {
        return invalid(setting, keyOf(setting), message);
    }

    /** Records an error at one key of a setting, such as a member of a family. */
    public ConfigException invalid(Setting<?> setting, String key, String message) {
        Node value = node.members().get(key);
        String subject = value instanceof Node.Scalar scalar ? key + shown(setting, key, scalar.text()) : key;
        return config.problems.error(
                origin(key), prefix + subject + (value == null ? " " : ": ") + redact(setting, key, message));
    }

    /** Masks the value of a key where a message quotes it. */
    private String redact(Setting<?> setting, String key, String message) {
        if (!(node.members().get(key) instanceof Node.Scalar value)) {
            return message;
        }
        // The value is redacted before it is shortened, which could cut off the at sign that marks a password.
        boolean isSecret = Secrets.isSecret(setting, key);
        String safe = message.replace(
                BadValue.quote(value.text()), BadValue.quote(isSecret ? "***" : Secrets.redact(value.text())));
        return isSecret ? Secrets.hide(safe, List.of(value.text())) : safe;
    }

    public Origin origin(Setting<?> setting) {
        return origin(keyOf(setting));
    }

    private Origin origin(String key) {
        return node.members().getOrDefault(key, node).origin();
    }

    private String shown(Setting<?> setting, String key, String text) {
        return Secrets.isSecret(setting, key) ? "" : config.dialect.show(Secrets.redact(text));
    }

    /** Returns the spelling of a setting's key that the config uses. */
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

    private <T> Map<String, T> byKey(Function<String, T> read) {
        Map<String, T> values = new LinkedHashMap<>();
        node.members().keySet().forEach(key -> values.put(key, read.apply(key)));
        return values;
    }

    private Settings child(Setting<?> setting, Node value) {
        if (value instanceof Node.Mapping mapping) {
            return new Settings(config, prefix + keyOf(setting) + ".", mapping);
        }
        throw config.problems.error(
                value.origin(), prefix + keyOf(setting) + ": write keys with values here, such as {name: value}");
    }

    private String text(Setting<?> setting, Node value) {
        if (value instanceof Node.Scalar scalar) {
            return scalar.text();
        }
        throw invalid(setting, "write a single value, in quotes if it has brackets");
    }

    private <T> T parse(Setting<T> setting, String key, String text) {
        if (!setting.type().equals(ValueType.BOOLEAN)) {
            return validate(setting, key, () -> setting.type().parser().apply(text));
        }
        if (!config.dialect.isBoolean(text)) {
            if (config.dialect == Dialect.EMBULK) {
                throw invalid(setting, key, "write true or false");
            }
            warn(
                    key,
                    (shown(setting, key, text) + " is read as false, as Flume reads it; write true or false").strip());
        }
        return setting.type().parser().apply(Boolean.toString(config.dialect.isTrue(text)));
    }
}
