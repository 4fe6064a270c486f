package dev.millrace.agent.interceptor;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.Batch;
import dev.millrace.api.BatchBuilder;
import dev.millrace.api.RawText;
import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.Bytes;
import dev.millrace.records.filter.HexDigest;
import dev.millrace.records.json.Json;
import dev.millrace.records.json.JsonScanner;
import dev.millrace.records.text.Numbers;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Applies {@link JsonEdits} to the bodies of a batch. Other values keep their bytes and their order. Not thread-safe. */
final class JsonEditor {
    private final JsonScanner json = new JsonScanner(false);
    private final Bytes out = new Bytes(0);
    private final Bytes text = new Bytes(0);

    /** The fields that have been found in the objects that are being copied. */
    private final List<JsonEdits> present = new ArrayList<>();

    private final JsonEdits edits;
    private final HexDigest digest;
    private final Batch batch;
    private int event;

    /** Creates an editor that hashes with HMAC-SHA256 if there is a key, and otherwise with SHA-256. */
    JsonEditor(JsonEdits edits, Optional<String> key, Batch batch) {
        this.edits = edits;
        this.digest = new HexDigest(HexDigest.DEFAULT_ALGORITHM, key);
        this.batch = batch;
    }

    /**
     * Adds the changed body of an event, which must be JSON, to a batch. Returns false and adds nothing if a value to be
     * hashed has no UTF-8 form.
     */
    boolean edit(int index, BatchBuilder edited) {
        event = index;
        out.reset();
        present.clear();
        json.reset(batch.data(), batch.start(index) + batch.length(index));
        try {
            copy(edits, json.skipBlanks(batch.start(index)), 0);
        } catch (BadValue halfOfASurrogatePair) {
            return false;
        }
        edited.add(out.data(), 0, out.size());
        return true;
    }

    /** Writes the value at an index with the changes of a node, and returns the value's end. */
    private int copy(@Nullable JsonEdits node, int at, int depth) {
        if (node != null && !node.isEmpty() && (json.peek(at) == '{' || json.peek(at) == '[')) {
            return copyContainer(node, at, depth);
        }
        int end = json.valueEnd(at, depth);
        if (node != null && node.action() == JsonEdits.Action.HASH && json.peek(at) != 'n') {
            writeHash(at, end);
        } else if (node != null && hasHeader(node) && (node.isEmpty() || (json.peek(at) == 'n' && depth > 0))) {
            writeHeaders(node);
        } else {
            out.write(json.data(), at, end - at);
        }
        return end;
    }

    private int copyContainer(JsonEdits node, int opening, int depth) {
        boolean isObject = json.peek(opening) == '{';
        out.write(json.peek(opening));
        int empty = out.size();
        int outer = present.size();
        int index = 0;
        for (int at = json.first(opening, depth), end; at != JsonScanner.END; at = json.next(opening, end)) {
            int nameEnd = isObject ? json.stringEnd(at) : at;
            int value = isObject ? json.afterName(nameEnd) : at;
            JsonEdits child = isObject ? member(node, at, nameEnd) : item(node, index++);
            if (child != null && child.action() == JsonEdits.Action.DROP) {
                end = json.valueEnd(value, depth + 1);
                continue;
            }
            separate(empty);
            out.write(json.data(), at, value - at);
            end = copy(child, value, depth + 1);
            if (child != null) {
                present.add(child);
            }
        }
        List<JsonEdits> found = present.subList(outer, present.size());
        if (isObject) {
            writeMissingMembers(node, found, empty);
        }
        found.clear();
        out.write(isObject ? '}' : ']');
        return json.afterClosing();
    }

    private @Nullable JsonEdits member(JsonEdits node, int nameAt, int nameEnd) {
        text.reset();
        try {
            json.unescape(nameAt, nameEnd, text);
            return node.child(text);
        } catch (BadValue halfOfASurrogatePair) {
            return null;
        }
    }

    private @Nullable JsonEdits item(JsonEdits node, int index) {
        text.reset();
        Numbers.writeLong(index, text);
        return node.child(text);
    }

    private void separate(int empty) {
        if (out.size() > empty) {
            out.write(',');
        }
    }

    private boolean hasHeader(JsonEdits node) {
        for (String header : node.headers()) {
            if (batch.header(header).has(event)) {
                return true;
            }
        }
        return false;
    }

    /** Writes a header's value, or the objects that lead to the headers below a node. */
    private void writeHeaders(JsonEdits node) {
        if (node.isEmpty()) {
            Json.writeString(
                    RawText.printable(
                            requireNonNull(batch.header(node.headers().get(0)).text(event))),
                    out);
        } else {
            out.write('{');
            writeMissingMembers(node, List.of(), out.size());
            out.write('}');
        }
    }

    private void writeMissingMembers(JsonEdits node, List<JsonEdits> found, int empty) {
        for (JsonEdits child : node.children()) {
            if (hasHeader(child) && !found.contains(child)) {
                separate(empty);
                Json.writeString(child.name(), out);
                out.write(':');
                writeHeaders(child);
            }
        }
    }

    private void writeHash(int from, int to) {
        text.reset();
        switch (json.peek(from)) {
            case '"' -> json.unescape(from, to, text);
            case '{', '[' -> Json.compact(json.data(), from, to, text);
            default -> text.write(json.data(), from, to - from);
        }
        out.write('"');
        digest.write(text, out);
        out.write('"');
    }
}
