package dev.millrace.plugins.embulk;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.millrace.api.load.Data;
import dev.millrace.records.json.Json;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.embulk.config.ConfigDiff;
import org.embulk.config.ConfigException;
import org.embulk.config.ConfigSource;
import org.embulk.config.DataSource;
import org.embulk.config.TaskReport;
import org.embulk.config.TaskSource;
import org.jspecify.annotations.Nullable;

/** A config, a task, a report or a diff, as a plugin sees it: a modifiable tree of plain values. */
public final class ConfigTree implements ConfigSource, TaskSource, TaskReport, ConfigDiff {
    private static final ObjectMapper CONVERTER = new ObjectMapper();

    private final Map<String, @Nullable Object> members;

    public ConfigTree() {
        this(new LinkedHashMap<>());
    }

    private ConfigTree(Map<String, @Nullable Object> members) {
        this.members = members;
    }

    /** Copies a map or a plugin's own tree. Null, which plugins return for an empty report, gives an empty tree. */
    static ConfigTree copyOf(@Nullable Object tree) {
        return tree == null ? new ConfigTree() : view(plain(tree), "the value");
    }

    Data toData() {
        return Data.of(members);
    }

    private static @Nullable Object plain(@Nullable Object value) {
        if (value instanceof DataSource tree) {
            return Json.parse(tree.toJson());
        }
        if (value instanceof Map<?, ?> map) {
            Map<String, @Nullable Object> copy = new LinkedHashMap<>();
            map.forEach((key, member) -> copy.put(String.valueOf(key), plain(member)));
            return copy;
        }
        if (value instanceof Collection<?> items) {
            return new ArrayList<>(items.stream().map(ConfigTree::plain).toList());
        }
        if (value instanceof Optional<?> optional) {
            return plain(optional.orElse(null));
        }
        return CONVERTER.convertValue(value, Object.class);
    }

    @SuppressWarnings("unchecked") // Every map in a tree was made by this class or by Json.
    private static ConfigTree view(@Nullable Object value, String key) {
        if (value instanceof Map<?, ?> map) {
            return new ConfigTree((Map<String, @Nullable Object>) map);
        }
        throw new ConfigException(key + " must be set to keys with values");
    }

    @Override
    public List<String> getAttributeNames() {
        return new ArrayList<>(members.keySet());
    }

    @Override
    public boolean isEmpty() {
        return members.isEmpty();
    }

    @Override
    public boolean has(String key) {
        return members.containsKey(key);
    }

    @Override
    public <E> E get(Class<E> type, String key) {
        if (!has(key)) {
            throw new ConfigException(key + " is required");
        }
        try {
            return DataSource.class.isAssignableFrom(type)
                    ? type.cast(getNested(key))
                    : CONVERTER.convertValue(members.get(key), type);
        } catch (IllegalArgumentException e) {
            throw new ConfigException(key + " cannot be read as " + type.getSimpleName(), e);
        }
    }

    @Override
    public <E> E get(Class<E> type, String key, E byDefault) {
        return has(key) ? get(type, key) : byDefault;
    }

    @Override
    public <E> List<E> getListOf(Class<E> type, String key) {
        List<?> items = get(List.class, key);
        return items.stream()
                .map(item -> new ConfigTree().set(key, item).get(type, key))
                .toList();
    }

    @Override
    public ConfigTree getNested(String key) {
        return view(members.get(key), key);
    }

    @Override
    public ConfigTree getNestedOrSetEmpty(String key) {
        return view(members.computeIfAbsent(key, absent -> new LinkedHashMap<>()), key);
    }

    @Override
    public ConfigTree getNestedOrGetEmpty(String key) {
        return members.get(key) == null ? new ConfigTree() : getNested(key);
    }

    @Override
    public ConfigTree set(String key, @Nullable Object value) {
        if (value == null) {
            return remove(key);
        }
        members.put(key, plain(value));
        return this;
    }

    @Override
    public ConfigTree setNested(String key, DataSource value) {
        return set(key, value);
    }

    @Override
    public ConfigTree setAll(DataSource other) {
        members.putAll(copyOf(other).members);
        return this;
    }

    @Override
    public ConfigTree remove(String key) {
        members.remove(key);
        return this;
    }

    @Override
    public ConfigTree deepCopy() {
        return copyOf(members);
    }

    @Override
    public ConfigTree merge(DataSource other) {
        copyOf(other).members.forEach((key, value) -> {
            if (value instanceof Map && members.get(key) instanceof Map) {
                getNested(key).merge(view(value, key));
            } else {
                members.put(key, value);
            }
        });
        return this;
    }

    @Override
    public String toJson() {
        return Json.text(members);
    }

    @Override
    public Map<String, @Nullable Object> toMap() {
        return deepCopy().members;
    }
}
