package dev.millrace.api.config;

import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One key of a component, declared once. Checks, suggestions, redaction and the reference pages all come from here.
 * Immutable: each modifier gives a copy.
 */
public final class Setting<T> {
    /** What a setting is, beyond its type. */
    public enum Trait {
        REQUIRED,
        /** Its value is never shown. */
        SECRET,
        /** Stands for every key that begins with its name and a dot. */
        FAMILY,
        /** Names a type, whose own keys begin with this name and a dot. */
        NESTED,
        /** May not be set above the {@code transactionCapacity} of the component's channels. */
        BATCH_SIZE,
        /** Accepted for Flume's sake, without effect. */
        IGNORED
    }

    /** Stands for every key, in a component whose keys are not known. See {@link Settings#asMap()}. */
    public static final Setting<String> ANY = text("*", "Any key.").with(Trait.SECRET);

    private final String key;
    private final ValueType<T> type;
    private final String about;
    private final @Nullable String defaultText;
    private final List<String> oldKeys;
    private final Set<Trait> traits;
    private final List<Setting<?>> entryKeys;

    private Setting(
            String key,
            ValueType<T> type,
            String about,
            @Nullable String defaultText,
            List<String> oldKeys,
            Set<Trait> traits,
            List<Setting<?>> entryKeys) {
        this.key = key;
        this.type = type;
        this.about = about;
        this.defaultText = defaultText;
        this.oldKeys = oldKeys;
        this.traits = traits;
        this.entryKeys = entryKeys;
    }

    /** An optional setting without a default, and the sentence that documents it. */
    public static <T> Setting<T> of(String key, ValueType<T> type, String about) {
        return new Setting<>(key, type, about, null, List.of(), Set.of(), List.of());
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

    /** A key of Flume's that means nothing here, and why. */
    public static Setting<String> ignored(String key, String why) {
        return text(key, why).with(Trait.IGNORED);
    }

    /** Several such keys, with one reason. */
    public static Stream<Setting<?>> ignored(String why, List<String> keys) {
        return keys.stream().map(key -> ignored(key, why));
    }

    /** A key of Flume's that stops the start, since going on without it would be wrong. */
    public static Setting<String> refused(String key, String why) {
        ValueType<String> never = new ValueType<>("refused", text -> {
            throw new IllegalArgumentException(why);
        });
        return of(key, never, why).with(Trait.SECRET);
    }

    public Setting<T> byDefault(Object value) {
        return new Setting<>(key, type, about, value.toString(), oldKeys, traits, entryKeys);
    }

    /** Older spellings, which count when the key itself is not set. */
    public Setting<T> formerly(String... keys) {
        return new Setting<>(key, type, about, defaultText, List.of(keys), traits, entryKeys);
    }

    /** Declares the keys of each mapping in a list, so that they are checked together with the component's own keys. */
    public Setting<T> withEntryKeys(Setting<?>... keys) {
        List<Setting<?>> more =
                Stream.concat(entryKeys.stream(), Stream.of(keys)).toList();
        return new Setting<>(key, type, about, defaultText, oldKeys, traits, more);
    }

    public Setting<T> required() {
        return with(Trait.REQUIRED);
    }

    public Setting<T> with(Trait trait) {
        Set<Trait> more = EnumSet.of(trait);
        more.addAll(traits);
        return new Setting<>(key, type, about, defaultText, oldKeys, more, entryKeys);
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
