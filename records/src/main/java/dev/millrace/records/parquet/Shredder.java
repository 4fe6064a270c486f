package dev.millrace.records.parquet;

import dev.millrace.api.page.Cells;
import dev.millrace.api.page.LogicalType;
import dev.millrace.records.json.NestedReader;
import dev.millrace.records.typed.StoredColumn;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** Splits the values of a nested column into the entries of its leaves. Not thread-safe. */
final class Shredder {
    private final StoredColumn column;
    private final NestedReader reader;
    private final Shredder[] children;
    private final List<Entries> leaves = new ArrayList<>();

    /** The number of lists and maps around the children's values. */
    private final int childRepetition;

    /** Takes the column's leaves from an iterator, in the order of the schema. */
    Shredder(StoredColumn column, Iterator<Leaf> schema) {
        this(column, column.reader(), schema, 0);
    }

    private Shredder(StoredColumn column, NestedReader reader, Iterator<Leaf> schema, int repetition) {
        this.column = column;
        this.reader = reader;
        childRepetition = isStruct() ? repetition : repetition + 1;
        children = new Shredder[column.children().size()];
        for (int i = 0; i < children.length; i++) {
            children[i] = new Shredder(column.child(i), reader.child(i), schema, childRepetition);
            leaves.addAll(children[i].leaves);
        }
        if (children.length == 0) {
            leaves.add(Entries.ofNested(schema.next()));
        }
    }

    private boolean isStruct() {
        return column.field().logicalType() instanceof LogicalType.Struct;
    }

    /** Returns the entries of each leaf for the first rows of some cells. */
    List<Entries> shred(Cells cells, int rows) {
        for (int row = 0; row < rows; row++) {
            if (cells.isNull(row)) {
                addEmpty(0, 0);
            } else {
                add(reader.open(cells, row), 0, 0);
            }
        }
        return leaves;
    }

    /** Adds a value. The definition level is that of its parent, which a null has too. */
    private void add(int value, int repetition, int definition) {
        if (children.length == 0) {
            Cells cell = reader.scalar(value);
            if (cell.isNull(0)) {
                addEmpty(repetition, definition);
            } else {
                leaves.get(0).add(repetition, cell);
            }
        } else if (reader.isNull(value)) {
            addEmpty(repetition, definition);
        } else {
            addParts(reader.parts(value), repetition, definition + 1);
        }
    }

    private void addParts(int[] parts, int repetition, int definition) {
        if (parts.length == 0) {
            addEmpty(repetition, definition);
        }
        for (int part = 0; part < parts.length; part++) {
            Shredder child = children[part % children.length];
            int level = part < children.length ? repetition : childRepetition;
            if (child == children[0] && column.field().logicalType() instanceof LogicalType.MapOf) {
                child.leaves.get(0).add(level, child.reader.key(parts[part]));
            } else {
                child.add(parts[part], level, isStruct() ? definition : definition + 1);
            }
        }
    }

    private void addEmpty(int repetition, int definition) {
        for (Entries leaf : leaves) {
            leaf.add(repetition, definition);
        }
    }
}
