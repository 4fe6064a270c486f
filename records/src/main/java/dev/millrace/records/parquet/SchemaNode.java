package dev.millrace.records.parquet;

import dev.millrace.records.text.TextColumn;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.SchemaElement;

/**
 * A node in the schema of a file that is being read.
 *
 * @param firstLeaf the index of the first leaf at or below it, among the chunks of a row group
 * @param definition the definition level of its values, like {@code repetition}
 */
record SchemaNode(
        SchemaElement element, List<SchemaNode> children, int firstLeaf, int endLeaf, int definition, int repetition) {
    /** Returns the top-level columns of a footer's schema. */
    static List<SchemaNode> columns(List<SchemaElement> schema) {
        Iterator<SchemaElement> elements = schema.iterator();
        return children(elements.next(), elements, 0, 0, 0, 0);
    }

    private static List<SchemaNode> children(
            SchemaElement group,
            Iterator<SchemaElement> elements,
            int firstLeaf,
            int definition,
            int repetition,
            int depth) {
        if (depth > 2 * TextColumn.MAX_DEPTH) {
            throw new IllegalArgumentException("its columns are nested too deeply");
        }
        List<SchemaNode> children = new ArrayList<>();
        for (int leaf = firstLeaf; children.size() < group.getNum_children(); ) {
            SchemaElement element = elements.next();
            int defined = definition + (element.getRepetition_type() == FieldRepetitionType.REQUIRED ? 0 : 1);
            int repeated = repetition + (element.getRepetition_type() == FieldRepetitionType.REPEATED ? 1 : 0);
            List<SchemaNode> below = children(element, elements, leaf, defined, repeated, depth + 1);
            if (below.isEmpty() && !element.isSetType()) {
                throw new IllegalArgumentException("its group " + element.getName() + " is empty");
            }
            int end = below.isEmpty() ? leaf + 1 : below.get(below.size() - 1).endLeaf;
            children.add(new SchemaNode(element, below, leaf, end, defined, repeated));
            leaf = end;
        }
        return children;
    }

    String name() {
        return element.getName();
    }

    boolean isRepeated() {
        return element.getRepetition_type() == FieldRepetitionType.REPEATED;
    }

    /** Whether it is a list or a map, which wraps one repeated node. */
    boolean isCollection() {
        return (isList()
                        || is(ConvertedType.MAP)
                        || is(ConvertedType.MAP_KEY_VALUE)
                        || (element.isSetLogicalType()
                                && element.getLogicalType().isSetMAP()))
                && children.size() == 1
                && children.get(0).isRepeated();
    }

    boolean isList() {
        return is(ConvertedType.LIST)
                || (element.isSetLogicalType() && element.getLogicalType().isSetLIST());
    }

    private boolean is(ConvertedType type) {
        return element.getConverted_type() == type;
    }
}
