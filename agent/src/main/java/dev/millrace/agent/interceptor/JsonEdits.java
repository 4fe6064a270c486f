package dev.millrace.agent.interceptor;

import dev.millrace.api.page.Bytes;
import dev.millrace.records.text.ByteDictionary;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A tree of the changes to make in a JSON value. Each node is a path, and each leaf has an action. */
final class JsonEdits {
    enum Action {
        DROP,
        HASH,
        SET
    }

    private final ByteDictionary names = new ByteDictionary();
    private final List<JsonEdits> children = new ArrayList<>();

    /** The headers that are written at or below this path. */
    private final List<String> headers = new ArrayList<>();

    private final String name;
    private @Nullable Action action;

    JsonEdits() {
        this("");
    }

    private JsonEdits(String name) {
        this.name = name;
    }

    /**
     * Adds a change. Returns false if another one concerns the same field, or one inside or around it.
     *
     * @param header the header whose value {@link Action#SET} writes
     */
    boolean add(List<String> path, Action change, @Nullable String header) {
        if (header != null) {
            headers.add(header);
        }
        if (action != null || (path.isEmpty() && !isEmpty())) {
            return false;
        }
        if (path.isEmpty()) {
            action = change;
            return true;
        }
        byte[] step = Bytes.utf8(path.get(0));
        int child = names.add(step, 0, step.length);
        if (child == children.size()) {
            children.add(new JsonEdits(path.get(0)));
        }
        return children.get(child).add(path.subList(1, path.size()), change, header);
    }

    boolean isEmpty() {
        return children.isEmpty();
    }

    String name() {
        return name;
    }

    /** Returns what is done to the value at this path, or null if only values inside it change. */
    @Nullable
    Action action() {
        return action;
    }

    List<String> headers() {
        return headers;
    }

    List<JsonEdits> children() {
        return children;
    }

    /** Returns the node for a member's name or an item's index, or null if nothing changes there. */
    @Nullable
    JsonEdits child(Bytes step) {
        int child = names.find(step.data(), 0, step.size());
        return child == ByteDictionary.ABSENT ? null : children.get(child);
    }
}
