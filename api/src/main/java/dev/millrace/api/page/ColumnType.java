package dev.millrace.api.page;

import java.time.Instant;
import java.util.Locale;

/** The type of a column, and the class of its values in {@link Cells#get}. */
public enum ColumnType {
    /** {@link Boolean}. */
    BOOLEAN,
    /** {@link Long}. */
    LONG,
    /** {@link Double}. */
    DOUBLE,
    /** {@link String}. */
    STRING,
    /** {@link Instant}. */
    TIMESTAMP,
    /** {@link String}, which holds compact JSON. */
    JSON;

    public boolean isText() {
        return this == STRING || this == JSON;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
