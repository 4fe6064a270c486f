package dev.millrace.records.liquid;

import java.time.Clock;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The state of one rendering: its variables, and what tags remember between their runs. */
final class Context {
    /** What a {@code break} or a {@code continue} asks of the loop around it. */
    enum Jump {
        NONE,
        BREAK,
        CONTINUE
    }

    final Clock clock;
    /** The caller's variables, and the counters of {@code increment}. An assigned variable hides one of these. */
    final Map<String, Object> globals;
    /** The next index of each {@code cycle} group. */
    final Map<String, Integer> cycles = new HashMap<>();
    /** Where each loop stopped, for {@code offset: continue}. */
    final Map<String, Integer> offsets = new HashMap<>();

    Jump jump = Jump.NONE;
    String lastChanged = "";

    /** The innermost scope is first. The last holds the assigned variables. */
    private final Deque<Map<String, @Nullable Object>> scopes = new ArrayDeque<>();

    private final Map<String, Template> included = new HashMap<>();
    private final Function<String, Template> includes;
    private int depth;
    private int iterations;

    Context(Map<String, ?> variables, Function<String, Template> includes, Clock clock) {
        globals = new HashMap<>(variables);
        this.includes = includes;
        this.clock = clock;
        scopes.push(new HashMap<>());
    }

    @Nullable
    Object get(String name) {
        for (Map<String, @Nullable Object> scope : scopes) {
            if (scope.containsKey(name)) {
                return scope.get(name);
            }
        }
        return globals.get(name);
    }

    void assign(String name, @Nullable Object value) {
        scopes.getLast().put(name, value);
    }

    Statement include(String name) {
        return included.computeIfAbsent(name, includes).body;
    }

    /** Renders one loop iteration or one include, in a new scope with the given variables. */
    void renderWith(Map<String, @Nullable Object> variables, Statement body, StringBuilder out) {
        Limits.ITEMS.check(++iterations);
        scopes.push(variables);
        body.render(this, out);
        scopes.pop();
    }

    /** Renders a block's statements, and skips those after a {@code break} or a {@code continue}. */
    void renderAll(Iterable<Statement> statements, StringBuilder out) {
        Limits.DEPTH.check(depth++);
        for (Statement statement : statements) {
            if (jump == Jump.NONE) {
                statement.render(this, out);
            }
        }
        depth--;
    }
}
