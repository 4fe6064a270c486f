package dev.millrace.api.page;

import java.time.ZoneId;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A column of a schema.
 *
 * @param format the time format that the column was parsed with, which the stdout output reuses
 * @param logicalType set if the source declares the column as a decimal or a date
 */
public record Field(
        String name,
        ColumnType type,
        Optional<String> format,
        @Nullable LogicalType logicalType) {
    public Field(String name, ColumnType type) {
        this(name, type, Optional.empty());
    }

    public Field(String name, ColumnType type, Optional<String> format) {
        this(name, type, format, null);
    }

    public Field named(String newName) {
        return new Field(newName, type, format, logicalType);
    }

    public Field withLogicalType(@Nullable LogicalType newType) {
        return new Field(name, type, format, newType);
    }

    /**
     * Returns this column as it is after a filter writes the value. A decimal that cannot hold it loses its logical
     * type.
     */
    public Field admitting(@Nullable Object value) {
        return value != null && logicalType instanceof LogicalType.Decimal decimal && !decimal.holds(value)
                ? withLogicalType(null)
                : this;
    }

    /** Returns the epoch second that an output in the given zone must write, so that a date keeps its calendar day. */
    public long secondsIn(ZoneId zone, long seconds) {
        return logicalType instanceof LogicalType.Date date ? date.startIn(zone, seconds) : seconds;
    }
}
