package dev.millrace.records;

import java.util.Optional;

/**
 * A column of a schema.
 *
 * @param format the time format in which it was read, which the stdout output shows it in
 */
public record Field(String name, ColumnType type, Optional<String> format) {
    public Field(String name, ColumnType type) {
        this(name, type, Optional.empty());
    }

    public Field named(String newName) {
        return new Field(newName, type, format);
    }
}
