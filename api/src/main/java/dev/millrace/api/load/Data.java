package dev.millrace.api.load;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Plain data that a file can hold: a task, a task's report, or a part of the diff. */
public record Data(Map<String, ?> values) {
    public static final Data NONE = new Data(Map.of());

    public static Data of(@Nullable Object plain) {
        Map<String, @Nullable Object> values = new LinkedHashMap<>();
        if (plain instanceof Map<?, ?> map) {
            map.forEach((key, value) -> values.put(String.valueOf(key), value));
        }
        return new Data(values);
    }

    public boolean has(String key) {
        return values.get(key) != null;
    }

    public String text(String key) {
        return String.valueOf(values.get(key));
    }

    /** 0 if there is none. */
    public long number(String key) {
        return values.get(key) instanceof Number number ? number.longValue() : 0;
    }

    public Data data(String key) {
        return of(values.get(key));
    }

    public List<Data> list(String key) {
        return values.get(key) instanceof List<?> items
                ? items.stream().map(Data::of).toList()
                : List.of();
    }

    /** These values, and another's over them. */
    public Data plus(Data more) {
        Map<String, @Nullable Object> all = new LinkedHashMap<>(values);
        all.putAll(more.values);
        return new Data(all);
    }
}
