package dev.millrace.api.page;

import java.time.ZoneId;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A column of a schema.
 *
 * @param format the time format in which it was read, which the stdout output shows it in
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

    /** This column once a filter may put the given value into it. It is no longer a decimal if that does not fit. */
    public Field admitting(@Nullable Object value) {
        return value != null && logicalType instanceof LogicalType.Decimal decimal && !decimal.holds(value)
                ? withLogicalType(null)
                : this;
    }

    /** The epoch second that an output in the given zone writes for a timestamp: a date keeps its day there. */
    public long secondsIn(ZoneId zone, long seconds) {
        return logicalType instanceof LogicalType.Date date ? date.startIn(zone, seconds) : seconds;
    }
}
