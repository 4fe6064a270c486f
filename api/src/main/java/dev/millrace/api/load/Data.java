package dev.millrace.api.load;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Values that the loader can store in a file or send to another process: a task, a task's report, or a part of the diff.
 * They are strings, numbers, booleans, and lists and maps of those. A component that reads back what it wrote should
 * convert to and from a record of its own, in one place.
 */
public record Data(Map<String, ?> values) {
    public static final Data NONE = new Data(Map.of());

    /** Copies a map. Any other value gives empty data. */
    public static Data of(@Nullable Object plain) {
        Map<String, @Nullable Object> values = new LinkedHashMap<>();
        if (plain instanceof Map<?, ?> map) {
            map.forEach((key, value) -> values.put(String.valueOf(key), value));
        }
        return new Data(values);
    }

    public boolean isEmpty() {
        return values.isEmpty();
    }

    public boolean has(String key) {
        return values.get(key) != null;
    }

    public String text(String key) {
        return String.valueOf(values.get(key));
    }

    public Optional<String> findText(String key) {
        return Optional.ofNullable(values.get(key)).map(String::valueOf);
    }

    /** Returns the whole number under a key, or 0 if there is none. */
    public long number(String key) {
        return values.get(key) instanceof Number number ? number.longValue() : 0;
    }

    public Data data(String key) {
        return of(values.get(key));
    }

    public List<Data> list(String key) {
        return items(key).stream().map(Data::of).toList();
    }

    public List<String> texts(String key) {
        return items(key).stream().map(String::valueOf).toList();
    }

    private List<?> items(String key) {
        return values.get(key) instanceof List<?> items ? items : List.of();
    }

    /** Returns a copy with one more value, or with a new value for the key. A null value changes nothing. */
    public Data with(String key, @Nullable Object value) {
        return value == null ? this : plus(new Data(Map.of(key, value instanceof Data data ? data.values : value)));
    }

    /** Returns a copy with the other data's values added. They win where both have a key. */
    public Data plus(Data more) {
        Map<String, @Nullable Object> all = new LinkedHashMap<>(values);
        all.putAll(more.values);
        return new Data(all);
    }
}
