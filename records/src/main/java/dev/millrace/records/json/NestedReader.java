package dev.millrace.records.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.Bytes;
import dev.millrace.api.page.Cells;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.LogicalType;
import dev.millrace.records.text.ByteDictionary;
import dev.millrace.records.text.CellParser;
import dev.millrace.records.text.IsoText;
import dev.millrace.records.text.TextColumn;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Takes apart the JSON of a list, a map or a struct, by its type. A reader stands for one node of that type, and has a child
 * for each type inside it. A value is named by the index at which it begins. Not thread-safe.
 *
 * <p>Its methods throw {@link BadValue} for a value that is not of its type.
 */
public final class NestedReader {
    /** Stands for a member that an object lacks. */
    private static final int MISSING = -1;

    private final Field field;
    private final JsonScanner json;
    private final NestedReader[] children;
    private final @Nullable CellParser scalars;
    private final ByteDictionary memberNames = new ByteDictionary();
    private final Cells cell;
    private final Bytes name = new Bytes(0);

    public NestedReader(TextColumn column) {
        this(column, new JsonScanner(true));
    }

    private NestedReader(TextColumn column, JsonScanner json) {
        this.json = json;
        field = column.field();
        children = column.children().stream()
                .map(child -> new NestedReader(child, json))
                .toArray(NestedReader[]::new);
        scalars = children.length == 0 ? new CellParser(column) : null;
        cell = new Cells(field.type(), 1);
        for (NestedReader child : children) {
            byte[] bytes = Bytes.utf8(child.field.name());
            memberNames.add(bytes, 0, bytes.length);
        }
    }

    /** Checks the syntax of a whole value, turns this reader and its children to it, and returns where it begins. */
    public int open(byte[] data, int from, int to) {
        json.reset(data, to);
        int start = json.skipBlanks(from);
        try {
            json.requireEnd(json.valueEnd(start, 0));
        } catch (JsonScanner.Malformed e) {
            throw Json.whyInvalid(data, from, to);
        }
        return start;
    }

    /** Works like {@link #open(byte[], int, int)}, for a cell that is not null. */
    public int open(Cells cells, int row) {
        if (cells.type() == ColumnType.STRING) {
            byte[] converted = Bytes.utf8(PostgresJson.ofTextArray(String.valueOf(cells.get(row))));
            return open(converted, 0, converted.length);
        }
        return open(cells.data(), cells.start(row), cells.start(row) + cells.length(row));
    }

    public boolean isNull(int value) {
        return value == MISSING || json.peek(value) == 'n';
    }

    /**
     * Returns the parts of a value that is not null: a list's items, each key and value of a map in turn, or a struct's
     * members in the order of its type.
     */
    public int[] parts(int value) {
        boolean isList = field.logicalType() instanceof LogicalType.ListOf;
        if (json.peek(value) != (isList ? '[' : '{')) {
            throw misfit(value);
        }
        if (field.logicalType() instanceof LogicalType.Struct) {
            return members(value);
        }
        IntStream.Builder parts = IntStream.builder();
        for (int at = json.first(value, 0); at != JsonScanner.END; at = json.next(value, json.valueEnd(at, 0))) {
            parts.add(at);
            if (!isList) {
                at = json.afterName(json.stringEnd(at));
                parts.add(at);
            }
        }
        return parts.build().toArray();
    }

    /** Returns the reader of the part that has this index in {@link #parts}. */
    public NestedReader child(int part) {
        return children[part % children.length];
    }

    private int[] members(int opening) {
        int[] members = new int[children.length];
        Arrays.fill(members, MISSING);
        for (int at = json.first(opening, 0); at != JsonScanner.END; at = json.next(opening, json.valueEnd(at, 0))) {
            int nameEnd = json.stringEnd(at);
            name.reset();
            json.unescape(at, nameEnd, name);
            at = json.afterName(nameEnd);
            int member = memberNames.find(name.data(), 0, name.size());
            if (member != ByteDictionary.ABSENT) {
                members[member] = at;
            } else if (!isNull(at)) {
                throw BadValue.of(name, "is no member of this struct; add it to the fields, or use the type json");
            }
        }
        return members;
    }

    /** Parses a value that is not nested into row 0 of some cells, which the next call reuses. */
    public Cells scalar(int value) {
        cell.setNull(0);
        cell.texts().reset();
        if (!isNull(value)) {
            if (field.type() != ColumnType.JSON && (json.peek(value) == '[' || json.peek(value) == '{')) {
                throw misfit(value);
            }
            requireNonNull(scalars).parseJson(json, value, json.valueEnd(value, 0), cell, 0);
        }
        return cell;
    }

    /** Works like {@link #scalar}, for the key of a map. */
    public Cells key(int value) {
        if (scalar(value).isNull(0)) {
            throw new BadValue("a map has a blank key");
        }
        return cell;
    }

    private BadValue misfit(int value) {
        return BadValue.of(
                new String(json.data(), value, json.valueEnd(value, 0) - value, UTF_8),
                "is not of the type " + field.typeName() + "; load the column as json");
    }

    /** Appends a value in the form that {@link LogicalType} describes, unless it is null, and returns whether it did. */
    public boolean normalize(byte[] data, int from, int to, Bytes out) {
        int value = open(data, from, to);
        if (!isNull(value)) {
            print(value, out);
        }
        return !isNull(value);
    }

    private void print(int value, Bytes out) {
        if (scalars != null || isNull(value)) {
            IsoText.printJson(field, scalar(value), 0, out);
            return;
        }
        LogicalType type = field.logicalType();
        int[] parts = parts(value);
        out.write(type instanceof LogicalType.ListOf ? '[' : '{');
        for (int part = 0; part < parts.length; part++) {
            if (part > 0) {
                out.write(',');
            }
            if (type instanceof LogicalType.Struct) {
                Json.writeString(child(part).field.name(), out);
                out.write(':');
            } else if (type instanceof LogicalType.MapOf) {
                IsoText.printJsonString(child(part).field, child(part).key(parts[part++]), 0, out);
                out.write(':');
            }
            child(part).print(parts[part], out);
        }
        out.write(type instanceof LogicalType.ListOf ? ']' : '}');
    }
}
