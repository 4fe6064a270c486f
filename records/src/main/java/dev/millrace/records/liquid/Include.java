package dev.millrace.records.liquid;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The {@code include} tag: {@code include 'part' with value as name, key: value}. The part sees the caller's variables, and
 * its parameters end with it. It is rendered once for each item if the value is a list.
 */
final class Include implements Statement {
    private final Expression template;
    private final @Nullable Expression subject;
    private final @Nullable String alias;
    private final Map<String, Expression> parameters = new LinkedHashMap<>();

    Include(Markup markup) {
        template = markup.value();
        subject = !markup.atLabel() && (markup.accept("with") || markup.accept("for")) ? markup.value() : null;
        alias = !markup.atLabel() && markup.accept("as") ? markup.name() : null;
        for (markup.accept(","); markup.hasMore(); markup.accept(",")) {
            parameters.put(markup.label(), markup.value());
        }
    }

    @Override
    public void render(Context context, StringBuilder out) {
        if (!(template.evaluate(context) instanceof String name)) {
            throw new IllegalArgumentException("write the name to include in quotes, or set its variable");
        }
        Statement body = context.include(name);
        Map<String, @Nullable Object> scope = new HashMap<>();
        // A parameter can use the ones before it.
        parameters.forEach((key, value) ->
                context.renderWith(scope, (inner, unused) -> scope.put(key, value.evaluate(inner)), out));
        Object value = subject == null ? context.get(name) : subject.evaluate(context);
        for (Object item : Values.isArray(value) ? Values.flatten(value) : Values.listOf(value)) {
            if (item != null || subject != null) {
                scope.put(alias != null ? alias : name.substring(name.lastIndexOf('/') + 1), item);
            }
            context.renderWith(scope, body, out);
        }
    }
}
