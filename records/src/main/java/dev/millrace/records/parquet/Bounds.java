package dev.millrace.records.parquet;

import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * The least and the greatest of some values, in the plain encoding that statistics use.
 *
 * @see ValueEncoder#compare
 */
@SuppressWarnings("ArrayRecordComponent") // Bounds are never tested for equality.
record Bounds(byte[] min, byte[] max) {
    /** Returns the bounds of both sets of values. */
    Bounds plus(@Nullable Bounds other, Comparator<byte[]> order) {
        return other == null
                ? this
                : new Bounds(
                        order.compare(other.min, min) < 0 ? other.min : min,
                        order.compare(other.max, max) > 0 ? other.max : max);
    }
}
