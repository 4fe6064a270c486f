package dev.millrace.api.page;

import java.time.ZoneId;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A column of a schema.
 *
 * @param format the time format that the column was parsed with, which the stdout output reuses
 * @param logicalType set if the column type does not say all that is known of the values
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

    public Field(String name, LogicalType type) {
        this(name, type.heldAs(), Optional.empty(), type);
    }

    /** Returns the type as messages and previews show it, such as {@code decimal(18,4)}. */
    public String typeName() {
        return String.valueOf(logicalType != null ? logicalType : type);
    }

    public Field named(String newName) {
        return new Field(newName, type, format, logicalType);
    }

    public Field withLogicalType(@Nullable LogicalType newType) {
        return new Field(name, type, format, newType);
    }

    /** Returns the epoch second that an output in the given zone must write, so that a date keeps its calendar day. */
    public long secondsIn(ZoneId zone, long seconds) {
        return logicalType instanceof LogicalType.Zoneless zoneless ? zoneless.secondsIn(zone, seconds) : seconds;
    }
}
