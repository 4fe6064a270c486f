package dev.millrace.api.page;

import dev.millrace.api.config.Spelling;
import java.util.List;

/** The ordered columns of a page or a table. */
public record Schema(List<Field> fields) {
    public Schema {
        fields = List.copyOf(fields);
    }

    public int size() {
        return fields.size();
    }

    public Field field(int column) {
        return fields.get(column);
    }

    public List<String> names() {
        return fields.stream().map(Field::name).toList();
    }

    /**
     * Returns the index of the first column with this name.
     *
     * @throws IllegalArgumentException with the nearest name, if there is none
     */
    public int indexOf(String name) {
        int column = names().indexOf(name);
        if (column < 0) {
            throw new IllegalArgumentException("there is no column named " + name + Spelling.hint(name, names()));
        }
        return column;
    }
}
