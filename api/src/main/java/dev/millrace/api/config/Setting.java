package dev.millrace.api.config;

import java.io.File;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Declares one key of a component. Checks, suggestions, redaction and the reference pages all come from this declaration.
 * A setting is immutable: each modifier returns a copy.
 */
public final class Setting<T> {
    /** The flags that a setting can have. */
    public enum Trait {
        REQUIRED,
        /** Messages never show the value. */
        SECRET,
        /** The setting stands for every key that begins with its name and a dot. */
        FAMILY,
        /** The value names a component type, whose own keys begin with this setting's name and a dot. */
        NESTED,
        /** The value may not exceed the {@code transactionCapacity} of the component's channels. */
        BATCH_SIZE,
        /** The key is accepted because Flume or Embulk has it, but has no effect. */
        IGNORED
    }

    /** Finds the local files that the value of a key leads to. They need not exist. */
    public interface FileFinder {
        FileFinder NONE = (settings, key) -> List.of();

        /** The value is a path or a {@code file:} URL. Some components look beside the config, and others do not. */
        FileFinder VALUE = (settings, key) ->
                List.of(settings.file(key), new File(settings.text(key).replaceFirst("^file:", "")));

        List<File> find(Settings settings, String key);
    }

    /** Stands for every key, in a component whose keys are not known. See {@link Settings#asMap()}. */
    public static final Setting<String> ANY = text("*", "Any key.").with(Trait.SECRET);

    private final String key;
    private final ValueType<T> type;
    private final String about;

    // These are assigned only in a new copy, before a modifier returns it.
    private @Nullable String defaultText;
    private List<String> oldKeys = List.of();
    private Set<Trait> traits = Set.of();
    private List<Setting<?>> entryKeys = List.of();
    private FileFinder files = FileFinder.NONE;

    private Setting(String key, ValueType<T> type, String about) {
        this.key = key;
        this.type = type;
        this.about = about;
    }

    /** Declares an optional setting without a default. The text {@code about} describes it in the reference. */
    public static <T> Setting<T> of(String key, ValueType<T> type, String about) {
        return new Setting<>(key, type, about);
    }

    public static Setting<String> text(String key, String about) {
        return of(key, ValueType.TEXT, about);
    }

    public static Setting<Boolean> flag(String key, boolean byDefault, String about) {
        return of(key, ValueType.BOOLEAN, about).byDefault(byDefault);
    }

    /** Declares a YAML list, to read with {@link Settings#items} or {@link Settings#texts}. */
    public static Setting<String> list(String key, String about) {
        return of(key, ValueType.TEXT.named("list"), about);
    }

    /** Declares a YAML mapping, to read with {@link Settings#section} or {@link Settings#textMap}. */
    public static Setting<String> mapping(String key, String about) {
        return of(key, ValueType.TEXT.named("mapping"), about);
    }

    public static Setting<Integer> batchSize(String key, int byDefault, String about) {
        return of(key, ValueType.POSITIVE, about).byDefault(byDefault).with(Trait.BATCH_SIZE);
    }

    /** Declares a key of Flume's or Embulk's that has no effect here, with the reason for the reference. */
    public static Setting<String> ignored(String key, String why) {
        return text(key, why).with(Trait.IGNORED);
    }

    /** Declares several keys that have no effect for the same reason. */
    public static Stream<Setting<?>> ignored(String why, List<String> keys) {
        return keys.stream().map(key -> ignored(key, why));
    }

    /** Declares a key of Flume's that is an error, because ignoring it would give a wrong result. */
    public static Setting<String> refused(String key, String why) {
        ValueType<String> never = new ValueType<>("refused", text -> {
            throw new IllegalArgumentException(why);
        });
        return of(key, never, why).with(Trait.SECRET);
    }

    public Setting<T> byDefault(Object value) {
        return copy(next -> next.defaultText = value.toString());
    }

    /** Declares older spellings of the key, which are read when the key itself is not set. */
    public Setting<T> formerly(String... keys) {
        return copy(next -> next.oldKeys = List.of(keys));
    }

    /** Declares more keys of each mapping in a list, so that they are checked together with the component's own keys. */
    public Setting<T> withEntryKeys(Setting<?>... keys) {
        return copy(next -> next.entryKeys =
                Stream.concat(entryKeys.stream(), Stream.of(keys)).toList());
    }

    /** Declares that the value names a file that the component reads at its start. The agent reloads when it changes. */
    public Setting<T> namingFile() {
        return namingFiles(FileFinder.VALUE);
    }

    /** Works like {@link #namingFile}, for a value that leads to files in another way. */
    public Setting<T> namingFiles(FileFinder finder) {
        return copy(next -> next.files = finder);
    }

    public Setting<T> required() {
        return with(Trait.REQUIRED);
    }

    public Setting<T> with(Trait trait) {
        return copy(next -> next.traits = EnumSet.of(trait, traits.toArray(Trait[]::new)));
    }

    private Setting<T> copy(Consumer<Setting<T>> change) {
        Setting<T> next = new Setting<>(key, type, about);
        next.defaultText = defaultText;
        next.oldKeys = oldKeys;
        next.traits = traits;
        next.entryKeys = entryKeys;
        next.files = files;
        change.accept(next);
        return next;
    }

    public String key() {
        return key;
    }

    public ValueType<T> type() {
        return type;
    }

    public String about() {
        return about;
    }

    public Optional<String> defaultText() {
        return Optional.ofNullable(defaultText);
    }

    public List<String> oldKeys() {
        return oldKeys;
    }

    public List<Setting<?>> entryKeys() {
        return entryKeys;
    }

    public FileFinder files() {
        return files;
    }

    public boolean is(Trait trait) {
        return traits.contains(trait);
    }

    /** Whether a key of a config belongs to this setting. */
    public boolean matches(String candidate) {
        if (equals(ANY) || oldKeys.contains(candidate) || (candidate.equals(key) && !is(Trait.FAMILY))) {
            return true;
        }
        return (is(Trait.FAMILY) || is(Trait.NESTED)) && candidate.startsWith(key + ".");
    }
}
