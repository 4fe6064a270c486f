package dev.millrace.api;

import java.io.IOException;

/** Changes or drops events between a source and its channels. One thread calls it at a time. */
public interface Interceptor {
    /**
     * Returns the events to keep, in their order and with the batch's span, even if none is left. A replayed event must
     * be kept or dropped as it was the first time.
     */
    Batch intercept(Batch batch, Context context) throws IOException;

    /** Returns whether this interceptor might set, change or remove the given header. */
    default boolean mayChange(String header) {
        return true;
    }

    /** Frees resources after the source has stopped. */
    default void close() throws IOException {}
}
