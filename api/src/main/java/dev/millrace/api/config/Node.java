package dev.millrace.api.config;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A value of a config, with its origin. A scalar keeps its spelling, so that a column named {@code no} is not read as false. */
public sealed interface Node {
    Origin origin();

    /** Returns the value as maps, lists, strings, numbers and booleans. */
    @Nullable
    Object plain();

    /** A single value: its text as written, and the null, boolean, number or string that the text means. */
    record Scalar(String text, @Nullable Object plain, Origin origin) implements Node {}

    /** A list. */
    record Sequence(List<Node> items, Origin origin) implements Node {
        @Override
        public List<@Nullable Object> plain() {
            List<@Nullable Object> values = new ArrayList<>();
            items.forEach(item -> values.add(item.plain()));
            return values;
        }
    }

    /** Keys with values, in their order. */
    record Mapping(Map<String, Node> members, Origin origin) implements Node {
        @Override
        public Map<String, @Nullable Object> plain() {
            Map<String, @Nullable Object> values = new LinkedHashMap<>();
            members.forEach((key, value) -> values.put(key, value.plain()));
            return values;
        }

        /** Merges two mappings at every depth. Where both have a key, the argument wins. */
        public Mapping merge(Mapping over) {
            Map<String, Node> merged = new LinkedHashMap<>(members);
            over.members.forEach((key, value) -> merged.merge(
                    key,
                    value,
                    (old, next) ->
                            old instanceof Mapping below && next instanceof Mapping above ? below.merge(above) : next));
            return new Mapping(merged, origin);
        }

        /** Adds the members of another mapping that this one lacks, at every depth. */
        public Mapping withDefaults(Mapping defaults) {
            return merge(defaults).merge(this);
        }
    }

    static Mapping of(Map<?, ?> plain, Origin origin) {
        Map<String, Node> members = new LinkedHashMap<>();
        plain.forEach((key, value) -> members.put(String.valueOf(key), of(value, origin)));
        return new Mapping(members, origin);
    }

    static Node of(@Nullable Object plain, Origin origin) {
        if (plain instanceof Map<?, ?> map) {
            return of(map, origin);
        }
        if (plain instanceof List<?> list) {
            return new Sequence(list.stream().map(item -> of(item, origin)).toList(), origin);
        }
        return new Scalar(String.valueOf(plain), plain, origin);
    }
}
