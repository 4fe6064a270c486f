package dev.millrace.records.json;

import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.Bytes;
import dev.millrace.records.text.ByteDictionary;
import dev.millrace.records.text.Numbers;
import java.util.Arrays;
import java.util.List;

/** A tree of the paths in a JSON value that someone wants, each for a numbered target. It does not change once it is built. */
public final class JsonPaths {
    private final ByteDictionary names = new ByteDictionary();
    private JsonPaths[] children = {};

    /** Each child's name as JSON usually spells it, with its quotes. */
    private byte[][] spellings = {};

    /** Has a bit for the length of each name, modulo 64. It rules out most other names without a look-up. */
    private long lengths;

    private int[] targets = {};

    /** Adds a path. A step names a member of an object, or gives an index in an array. */
    public void add(List<String> path, int target) {
        if (path.isEmpty()) {
            targets = append(targets, target);
            return;
        }
        byte[] name = Bytes.utf8(path.get(0));
        int child = names.add(name, 0, name.length);
        lengths |= 1L << name.length;
        if (child == children.length) {
            children = Arrays.copyOf(children, child + 1);
            children[child] = new JsonPaths();
            spellings = Arrays.copyOf(spellings, child + 1);
            Bytes spelling = new Bytes(0);
            Json.writeString(name, 0, name.length, spelling);
            spellings[child] = spelling.toArray();
        }
        children[child].add(path.subList(1, path.size()), target);
    }

    private static int[] append(int[] numbers, int number) {
        int[] longer = Arrays.copyOf(numbers, numbers.length + 1);
        longer[numbers.length] = number;
        return longer;
    }

    /** Walks JSON values in one pass, and reports what it finds at the paths. Not thread-safe. */
    public abstract static class Walker {
        protected final JsonScanner json;
        private final Bytes name = new Bytes(0);

        protected Walker(JsonScanner json) {
            this.json = json;
        }

        /** Receives the value {@code [from, to)}, which may be null. For a string, the scanner still knows whether it is escaped. */
        protected abstract void found(int target, int from, int to);

        /** Receives a member of the outermost object that no path begins with: its name's start, and its value. */
        protected void passedOver(int nameAt, int from, int to) {}

        /** Walks the value that begins at an index of the scanner's bytes, and returns its end. */
        public final int walk(JsonPaths paths, int at) {
            return visit(paths, at, 0);
        }

        private int visit(JsonPaths node, int at, int depth) {
            int end;
            if (node.children.length > 0 && json.peek(at) == '{') {
                end = visitMembers(node, at, depth);
            } else if (node.children.length > 0 && json.peek(at) == '[') {
                end = visitItems(node, at, depth);
            } else {
                end = json.valueEnd(at, depth);
            }
            for (int target : node.targets) {
                found(target, at, end);
            }
            return end;
        }

        private int visitMembers(JsonPaths node, int opening, int depth) {
            int expected = 0;
            for (int at = json.first(opening, depth), end; at != JsonScanner.END; at = json.next(opening, end)) {
                // Members usually come in the order of the paths, and comparing one name is quicker than a look-up.
                int child = expected;
                int nameEnd = expected < node.spellings.length ? json.skipText(at, node.spellings[expected]) : at;
                if (nameEnd == at) {
                    nameEnd = json.stringEnd(at);
                    child = lookUp(node, at, nameEnd);
                }
                int value = json.afterName(nameEnd);
                if (child != ByteDictionary.ABSENT) {
                    end = visit(node.children[child], value, depth + 1);
                    expected = child + 1;
                } else {
                    end = json.valueEnd(value, depth + 1);
                    if (depth == 0) {
                        passedOver(at, value, end);
                    }
                }
            }
            return json.afterClosing();
        }

        private int lookUp(JsonPaths node, int opening, int end) {
            if (!json.wasEscaped()) {
                return (node.lengths & 1L << (end - opening - 2)) == 0
                        ? ByteDictionary.ABSENT
                        : node.names.find(json.data(), opening + 1, end - 1);
            }
            name.reset();
            try {
                json.unescape(opening, end, name);
                return node.names.find(name.data(), 0, name.size());
            } catch (BadValue halfOfASurrogatePair) {
                return ByteDictionary.ABSENT;
            }
        }

        private int visitItems(JsonPaths node, int opening, int depth) {
            int index = 0;
            for (int at = json.first(opening, depth), end; at != JsonScanner.END; at = json.next(opening, end)) {
                name.reset();
                Numbers.writeLong(index++, name);
                int child = node.names.find(name.data(), 0, name.size());
                end = child == ByteDictionary.ABSENT
                        ? json.valueEnd(at, depth + 1)
                        : visit(node.children[child], at, depth + 1);
            }
            return json.afterClosing();
        }
    }
}
