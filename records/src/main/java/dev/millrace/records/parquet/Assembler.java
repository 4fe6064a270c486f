package dev.millrace.records.parquet;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.Bytes;
import dev.millrace.api.page.Cells;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.LogicalType;
import dev.millrace.records.json.Json;
import dev.millrace.records.text.IsoText;
import dev.millrace.records.typed.Scalar;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Puts the values of one column, or of one part of a nested column, together again from its leaves. Not thread-safe. */
final class Assembler {
    private final Field field;

    /** A value is null unless its entries reach this node's definition level. */
    private final int definition;

    /** The node that repeats for each item of a list or entry of a map, and null for any other type. */
    private final @Nullable SchemaNode repeated;

    private final List<Assembler> children;
    private final SchemaNode node;
    private final @Nullable Leaf leaf;
    private final Cells cell;

    private Assembler(
            Field field,
            SchemaNode node,
            int definition,
            @Nullable SchemaNode repeated,
            List<Assembler> children,
            @Nullable Leaf leaf) {
        this.field = field;
        this.node = node;
        this.definition = definition;
        this.repeated = repeated;
        this.children = children;
        this.leaf = leaf;
        cell = new Cells(field.type(), 1);
    }

    /** Returns the assembler of a node. A repeated node outside a list or a map is a list that is never null. */
    static Assembler of(SchemaNode node, String name, boolean wantsText) {
        return node.isRepeated()
                ? list(name, node, node.definition() - 1, node, single(node, "element", wantsText))
                : single(node, name, wantsText);
    }

    private static Assembler single(SchemaNode node, String name, boolean wantsText) {
        if (node.children().isEmpty()) {
            Scalar scalar = ReadTypes.of(node.element(), name, wantsText);
            Leaf leaf = new Leaf(node.element(), List.of(name), scalar, node.definition(), node.repetition());
            return new Assembler(scalar.field(), node, node.definition(), null, List.of(), leaf);
        }
        if (!node.isCollection()) {
            List<Assembler> members = node.children().stream()
                    .map(child -> of(child, child.name(), wantsText))
                    .toList();
            Field struct = new Field(
                    name,
                    new LogicalType.Struct(
                            members.stream().map(Assembler::field).toList()));
            return new Assembler(struct, node, node.definition(), null, members, null);
        }
        SchemaNode entry = node.children().get(0);
        if (!node.isList()
                && entry.children().size() == 2
                && entry.children().get(0).children().isEmpty()
                && !entry.children().get(0).isRepeated()) {
            Assembler key = of(entry.children().get(0), "key", wantsText);
            Assembler value = of(entry.children().get(1), "value", wantsText);
            return new Assembler(
                    new Field(name, new LogicalType.MapOf(key.field, value.field)),
                    node,
                    node.definition(),
                    entry,
                    List.of(key, value),
                    null);
        }
        // A list wraps each item in a group of one field. Older writers did not, and the specification knows them by
        // name.
        boolean isWrapped = entry.children().size() == 1
                && !entry.name().equals("array")
                && !entry.name().equals(node.name() + "_tuple");
        return list(
                name,
                node,
                node.definition(),
                entry,
                isWrapped ? of(entry.children().get(0), "element", wantsText) : single(entry, "element", wantsText));
    }

    private static Assembler list(
            String name, SchemaNode node, int definition, SchemaNode repeated, Assembler element) {
        return new Assembler(
                new Field(name, new LogicalType.ListOf(element.field)),
                node,
                definition,
                repeated,
                List.of(element),
                null);
    }

    Field field() {
        return field;
    }

    /** Returns the leaves at or below it, by their indexes among the chunks of a row group. */
    Map<Integer, Leaf> leaves() {
        Map<Integer, Leaf> leaves = new TreeMap<>(leaf == null ? Map.of() : Map.of(node.firstLeaf(), leaf));
        children.forEach(child -> leaves.putAll(child.leaves()));
        return leaves;
    }

    /**
     * Reads the next rows of a top-level column.
     *
     * @param chunks has a reader for each of the {@link #leaves}
     * @throws ChunkReader.BadRowValue if a value cannot be converted
     */
    Cells read(Map<Integer, ChunkReader> chunks, int rows) throws IOException {
        Cells cells = new Cells(field.type(), rows);
        if (leaf != null) {
            chunk(chunks).readColumn(cells, rows);
            return cells;
        }
        for (int row = 0; row < rows; row++) {
            if (chunk(chunks).definition() < definition) {
                skip(chunks);
                continue;
            }
            int start = cells.texts().size();
            try {
                print(chunks, cells.texts());
            } catch (BadValue e) {
                throw new ChunkReader.BadRowValue(row, e);
            }
            cells.endText(row, start);
        }
        return cells;
    }

    private ChunkReader chunk(Map<Integer, ChunkReader> chunks) {
        return requireNonNull(chunks.get(node.firstLeaf()));
    }

    /** Consumes a null or an empty collection, which has one entry in each leaf. */
    private void skip(Map<Integer, ChunkReader> chunks) throws IOException {
        for (int index = node.firstLeaf(); index < node.endLeaf(); index++) {
            requireNonNull(chunks.get(index)).skip();
        }
    }

    private Cells readScalar(Map<Integer, ChunkReader> chunks) throws IOException {
        cell.setNull(0);
        cell.texts().reset();
        chunk(chunks).read(cell, 0);
        return cell;
    }

    private void print(Map<Integer, ChunkReader> chunks, Bytes out) throws IOException {
        if (leaf != null) {
            IsoText.printJson(field, readScalar(chunks), 0, out);
        } else if (chunk(chunks).definition() < definition) {
            skip(chunks);
            out.write("null");
        } else if (repeated != null) {
            printCollection(repeated, chunks, out);
        } else {
            for (int member = 0; member < children.size(); member++) {
                out.write(member == 0 ? '{' : ',');
                Json.writeString(children.get(member).field.name(), out);
                out.write(':');
                children.get(member).print(chunks, out);
            }
            out.write('}');
        }
    }

    private void printCollection(SchemaNode entry, Map<Integer, ChunkReader> chunks, Bytes out) throws IOException {
        boolean isMap = children.size() == 2;
        ChunkReader first = chunk(chunks);
        out.write(isMap ? '{' : '[');
        boolean hasMore = first.definition() >= entry.definition();
        if (!hasMore) {
            skip(chunks);
        }
        while (hasMore) {
            if (isMap) {
                children.get(0).printKey(chunks, out);
            }
            children.get(children.size() - 1).print(chunks, out);
            hasMore = first.repetition() >= entry.repetition();
            if (hasMore) {
                out.write(',');
            }
            if (out.size() > ParquetFile.MAX_BLOCK) {
                throw new BadValue("the values are too large; give Java more heap with -Xmx");
            }
        }
        out.write(isMap ? '}' : ']');
    }

    private void printKey(Map<Integer, ChunkReader> chunks, Bytes out) throws IOException {
        if (readScalar(chunks).isNull(0)) {
            throw new BadValue("a map has a null key");
        }
        IsoText.printJsonString(field, cell, 0, out);
        out.write(':');
    }
}
