package dev.millrace.records.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.Bytes;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Origin;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.Schema;
import dev.millrace.records.text.CellParser;
import dev.millrace.records.text.TextColumn;
import java.util.List;
import java.util.Set;

/** Fills rows from JSON objects in one pass over their bytes. Not thread-safe. */
final class JsonRows extends JsonPaths.Walker {
    /**
     * Where the columns take their values from.
     *
     * @param paths has a target for each column but the catch-all one
     * @param strict the columns that take no string for a number or a boolean
     * @param catchAll the column for the members that no other takes, or -1
     */
    record Projection(JsonPaths paths, Set<Integer> strict, int catchAll) {}

    private final Projection projection;
    private final Schema schema;
    private final CellParser[] parsers;
    private final boolean[] strict;
    private final Bytes rest = new Bytes(0);
    private Page page;
    private int row;
    private int matched;
    private int unused;

    JsonRows(Projection projection, List<TextColumn> columns) {
        super(new JsonScanner(true));
        this.projection = projection;
        schema = TextColumn.schema(columns);
        parsers = TextColumn.parsers(columns);
        strict = new boolean[parsers.length];
        projection.strict().forEach(column -> strict[column] = true);
        page = Page.of(List.of(), 0, new Origin.Counted("", 0));
    }

    /** Begins a row, and fills it from bytes that must be exactly one object. */
    void fill(byte[] data, int from, int to, Page into) {
        try {
            json.reset(data, to);
            int start = json.skipBlanks(from);
            if (json.peek(start) != '{') {
                json.requireEnd(json.valueEnd(start, 0));
                throw BadValue.of(new String(data, from, to - from, UTF_8), "is not a JSON object");
            }
            json.requireEnd(fillFirst(data, start, to, into));
        } catch (JsonScanner.Malformed e) {
            throw Json.whyInvalid(data, from, to);
        }
    }

    /**
     * Begins a row, fills it from the object at the start of some bytes, and returns the object's end.
     *
     * @throws JsonScanner.Malformed if no whole object is there
     */
    int fillFirst(byte[] data, int from, int to, Page into) {
        page = into;
        row = into.beginRow();
        matched = 0;
        unused = 0;
        rest.reset();
        json.reset(data, to);
        int end = walk(projection.paths(), from);
        if (rest.size() > 0) {
            rest.write('}');
            parsers[projection.catchAll()].parse(rest.data(), 0, rest.size(), page.column(projection.catchAll()), row);
        }
        return end;
    }

    /** Whether any column took a member of the last object, be it null. The catch-all column does not count. */
    boolean hasMatched() {
        return matched > 0;
    }

    /** Returns how many members of the last object no column took. */
    int unusedMembers() {
        return unused;
    }

    @Override
    protected void found(int column, int from, int to) {
        matched++;
        try {
            if (strict[column]) {
                requireOwnType(column, from, to);
            }
            parsers[column].parseJson(json, from, to, page.column(column), row);
        } catch (BadValue e) {
            throw e.in(schema.field(column));
        }
    }

    private void requireOwnType(int column, int from, int to) {
        ColumnType type = schema.field(column).type();
        if (json.peek(from) == '"' && !type.isText() && type != ColumnType.TIMESTAMP) {
            throw BadValue.of(
                    new String(json.data(), from + 1, to - from - 2, UTF_8), "is a string, and typecast is off");
        }
    }

    @Override
    protected void passedOver(int nameAt, int from, int to) {
        if (projection.catchAll() < 0) {
            unused++;
        } else {
            rest.write(rest.size() == 0 ? '{' : ',');
            rest.write(json.data(), nameAt, to - nameAt);
        }
    }
}
