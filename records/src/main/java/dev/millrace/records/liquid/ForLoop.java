package dev.millrace.records.liquid;

import java.math.BigInteger;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The {@code for} tag: {@code for item in list reversed limit: 2 offset: 1}. */
final class ForLoop implements Statement {
    private final String variable;
    private final Expression collection;
    private final String name;
    private final boolean reversed;
    private final Statement body;
    private final Statement whenEmpty;
    private Expression limit = context -> null;
    private Expression offset = context -> null;

    ForLoop(Markup markup, Statement body, Statement whenEmpty) {
        this.body = body;
        this.whenEmpty = whenEmpty;
        variable = markup.name();
        markup.expect("in");
        int start = markup.position();
        collection = markup.value();
        name = variable + "-" + markup.since(start);
        reversed = markup.accept("reversed");
        while (markup.hasMore()) {
            markup.accept(",");
            switch (markup.label()) {
                case "limit" -> limit = markup.value();
                case "offset" ->
                    offset = markup.accept("continue") ? context -> context.offsets.get(name) : markup.value();
                default -> throw new IllegalArgumentException("a for loop takes only limit and offset");
            }
        }
    }

    @Override
    public void render(Context context, StringBuilder out) {
        List<?> items = slice(context);
        if (items.isEmpty()) {
            whenEmpty.render(context, out);
            return;
        }
        Object parent = context.get("forloop");
        boolean broken = false;
        for (int i = 0; i < items.size() && !broken; i++) {
            Map<String, @Nullable Object> scope = new HashMap<>();
            scope.put("forloop", state(i, items.size(), parent));
            scope.put(variable, items.get(reversed ? items.size() - 1 - i : i));
            context.renderWith(scope, body, out);
            broken = context.jump == Context.Jump.BREAK;
            context.jump = Context.Jump.NONE;
        }
    }

    private List<?> slice(Context context) {
        List<?> all = items(collection.evaluate(context));
        Object skip = offset.evaluate(context);
        Object most = limit.evaluate(context);
        int from = skip == null ? 0 : Values.integer(skip);
        long to = most == null ? all.size() : Math.min(all.size(), (long) from + Values.integer(most));
        List<?> slice = to > Math.max(0, from) ? all.subList(Math.max(0, from), (int) to) : List.of();
        context.offsets.put(name, from + slice.size());
        return slice;
    }

    private static List<?> items(@Nullable Object value) {
        if (value instanceof Map<?, ?> map) {
            return map.entrySet().stream()
                    .map(entry -> Values.listOf(entry.getKey(), entry.getValue()))
                    .toList();
        }
        if (value instanceof String text) {
            return text.isEmpty() ? List.of() : List.of(text);
        }
        return value instanceof List<?> list ? list : List.of();
    }

    private Map<String, @Nullable Object> state(int index, int length, @Nullable Object parent) {
        Map<String, @Nullable Object> state = new HashMap<>();
        state.put("name", name);
        state.put("length", BigInteger.valueOf(length));
        state.put("index0", BigInteger.valueOf(index));
        state.put("index", BigInteger.valueOf(index + 1L));
        state.put("rindex", BigInteger.valueOf((long) length - index));
        state.put("rindex0", BigInteger.valueOf(length - 1L - index));
        state.put("first", index == 0);
        state.put("last", index == length - 1);
        state.put("parentloop", parent);
        return state;
    }
}
