package dev.millrace.api.page;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A run fails because of what its input holds. Running it again will not help until the data or the config changes. */
public final class BadDataException extends IOException {
    public BadDataException(String message) {
        this(message, null);
    }

    public BadDataException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
