package dev.millrace.api;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A server or a mount does not answer, or has dropped the connection. The same work may succeed later. */
public final class UnreachableException extends IOException {
    public UnreachableException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
