package dev.millrace.sinks.files;

import java.time.Duration;

/**
 * The limits at which a file is closed and published. Zero turns a limit off.
 *
 * @param size the sum of the bodies, before serializing and compression; for Parquet and Avro, the size of the file
 */
public record RollPolicy(Duration interval, Duration idle, long size, long count, int maxOpenFiles) {
    public boolean isFull(long events, long bodyBytes) {
        return (count > 0 && events >= count) || (size > 0 && bodyBytes >= size);
    }

    /** Returns the time at which a file must be rolled for its age or its idleness, in epoch milliseconds. */
    public long dueAt(long opened, long lastWrite) {
        long byAge = interval.isZero() ? Long.MAX_VALUE : opened + interval.toMillis();
        return idle.isZero() ? byAge : Math.min(byAge, lastWrite + idle.toMillis());
    }
}
