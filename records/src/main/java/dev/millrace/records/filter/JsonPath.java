package dev.millrace.records.filter;

import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Schema;
import dev.millrace.records.json.Json;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A path into a json column, such as {@code $.payload.items[*].id}. It works on the plain values of {@link Json}.
 *
 * @param steps a name, an index, or a wildcard of {@link Every}
 */
record JsonPath(String column, List<Object> steps) {
    private static final Pattern STEP = Pattern.compile("\\G(?:\\.([^.\\[]+)|\\['([^']*)']|\\[(\\d{1,9}|\\*)])");
    /** Also takes two dots, a dot before a bracket, and double quotes. It does not take a function such as {@code length()}. */
    private static final Pattern INNER_STEP = Pattern.compile(
            "\\G(?:\\.(?=\\.[^.])|\\.?\\[(?:'([^']*)'|\"([^\"]*)\"|(\\d{1,9})|\\*)]|\\.([^.\\[]++)(?<!\\(\\)))");

    private enum Every {
        /** Each element of an array. */
        ITEM,
        /** Each element of an array, or each member of an object. */
        CHILD,
        /** The value itself, and each value at any depth inside it. */
        DESCENDANT
    }

    /** Reads the path in a setting of a list entry. */
    static JsonPath of(Settings entry, Setting<String> setting) {
        return entry.validate(setting, () -> of(entry.get(setting)));
    }

    /** Parses a path. A plain column name gives a path without steps. */
    static JsonPath of(String text) {
        if (!text.startsWith("$.") && !text.startsWith("$[")) {
            return new JsonPath(text, List.of());
        }
        List<Object> steps = new ArrayList<>();
        int end = 0;
        for (Matcher step = STEP.matcher(text.substring(1)); step.find(); end = step.end()) {
            String index = step.group(3);
            steps.add(
                    index == null
                            ? Objects.requireNonNullElse(step.group(1), step.group(2))
                            : index.equals("*") ? Every.ITEM : (Object) Integer.valueOf(index));
        }
        if (end != text.length() - 1) {
            throw new IllegalArgumentException("write a path such as $.column.key[0]");
        }
        return new JsonPath(steps.get(0).toString(), steps.subList(1, steps.size()));
    }

    /** Parses a path whose {@code $} is the value of a column, such as {@code $.user.name}, {@code $.users.*} or {@code $..name}. */
    static JsonPath inside(String column, String text) {
        List<Object> steps = new ArrayList<>();
        int end = 0;
        for (Matcher step = INNER_STEP.matcher(text.startsWith("$") ? text.substring(1) : "");
                step.find();
                end = step.end()) {
            steps.add(innerStep(step));
        }
        if (steps.isEmpty() || end != text.length() - 1) {
            throw new IllegalArgumentException(
                    "write a path such as $.key[0], $.list[*].key or $..key; filters, slices and functions are not supported");
        }
        return new JsonPath(column, steps);
    }

    private static Object innerStep(Matcher step) {
        return switch (step.group()) {
            case "." -> Every.DESCENDANT;
            case ".*", "[*]", ".[*]" -> Every.CHILD;
            default ->
                step.group(3) != null
                        ? Integer.valueOf(step.group(3))
                        : Stream.of(step.group(1), step.group(2), step.group(4))
                                .filter(Objects::nonNull)
                                .findFirst()
                                .orElseThrow();
        };
    }

    /** Whether the path can select several values. */
    boolean hasWildcard() {
        return steps.stream().anyMatch(Every.class::isInstance);
    }

    /** Returns the index of the path's column, which must have the type json if the path has steps. */
    int columnIn(Schema schema) {
        int index = schema.indexOf(column);
        if (!steps.isEmpty() && schema.field(index).type() != ColumnType.JSON) {
            throw new IllegalArgumentException("column " + column + " is not json");
        }
        return index;
    }

    /** A reference to a member of an object or an element of an array, which need not exist. */
    record Slot(Object parent, Object key) {
        boolean exists() {
            return parent instanceof Map<?, ?> object ? object.containsKey(key) : (int) key < ((List<?>) parent).size();
        }

        @Nullable
        Object get() {
            return !exists()
                    ? null
                    : parent instanceof Map<?, ?> object ? object.get(key) : ((List<?>) parent).get((int) key);
        }

        @SuppressWarnings("unchecked") // Json makes them so.
        void set(@Nullable Object value) {
            if (parent instanceof Map<?, ?>) {
                ((Map<Object, @Nullable Object>) parent).put(key, value);
            } else if (exists()) {
                ((List<@Nullable Object>) parent).set((int) key, value);
            } else {
                ((List<@Nullable Object>) parent).add(value);
            }
        }

        void remove() {
            if (parent instanceof Map<?, ?> object) {
                object.remove(key);
            } else if (exists()) {
                ((List<?>) parent).remove((int) key);
            }
        }
    }

    /** Returns the slots that the path selects, in reverse order, so that removing one does not shift the others. */
    List<Slot> slots(@Nullable Object tree) {
        List<Slot> slots = new ArrayList<>();
        collect(tree, 0, slots);
        Collections.reverse(slots);
        return slots;
    }

    private void collect(@Nullable Object node, int depth, List<Slot> found) {
        if (steps.get(depth) == Every.DESCENDANT) {
            collect(node, depth + 1, found);
            children(node, Every.CHILD).forEach(child -> collect(child.get(), depth, found));
            return;
        }
        for (Slot slot : children(node, steps.get(depth))) {
            if (depth + 1 == steps.size()) {
                found.add(slot);
            } else {
                collect(slot.get(), depth + 1, found);
            }
        }
    }

    private static List<Slot> children(@Nullable Object node, Object step) {
        if (node instanceof Map<?, ?> object && step == Every.CHILD) {
            return object.keySet().stream().map(key -> new Slot(object, key)).toList();
        }
        if (node instanceof List<?> items && step instanceof Every) {
            return IntStream.range(0, items.size())
                    .mapToObj(i -> new Slot(items, i))
                    .toList();
        }
        return node != null && (step instanceof String ? node instanceof Map<?, ?> : node instanceof List<?>)
                ? List.of(new Slot(node, step))
                : List.of();
    }

    /** Removes from a tree all that is not on one of the paths. A value is kept whole unless a longer path picks from it. */
    static void retain(@Nullable Object node, List<JsonPath> paths, int depth) {
        List<JsonPath> deeper =
                paths.stream().filter(path -> path.steps.size() > depth).toList();
        if (deeper.isEmpty()) {
            return;
        }
        List<Slot> slots = new ArrayList<>(children(node, Every.CHILD));
        Collections.reverse(slots);
        for (Slot slot : slots) {
            List<JsonPath> through = deeper.stream()
                    .filter(path -> path.steps.get(depth).equals(slot.key())
                            || (path.steps.get(depth) == Every.ITEM && node instanceof List<?>))
                    .toList();
            if (through.isEmpty()) {
                slot.remove();
            } else {
                retain(slot.get(), through, depth + 1);
            }
        }
    }

    /** Parses a JSON text, changes the tree in place, and returns its new text. A null stays as it is. */
    static @Nullable Object edit(@Nullable Object text, Consumer<Object> change) {
        Object tree = text == null ? null : Json.parse((String) text);
        if (tree == null) {
            return text;
        }
        change.accept(tree);
        return Json.text(tree);
    }
}
