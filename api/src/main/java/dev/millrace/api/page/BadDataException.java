package dev.millrace.api.page;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A run fails because of what its input holds. Running it again will not help until the data or the config changes. */
public final class BadDataException extends IOException {
    private @Nullable String summary;

    public BadDataException(String message) {
        this(message, null);
    }

    public BadDataException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }

    /** Reports a value that ends the run, at a place such as {@code orders, row 7}. */
    public static BadDataException at(String place, BadValue why) {
        BadDataException failure = new BadDataException(place + ": " + why.getMessage());
        failure.summary = place + ": " + why.summary();
        return failure;
    }

    /** Returns this failure without the value that its message quotes. */
    public BadDataException withoutData() {
        return summary == null ? this : new BadDataException(summary);
    }
}
