package dev.millrace.api;

import java.io.IOException;

/** Changes or drops events between a source and its channels. One thread calls it at a time. */
public interface Interceptor {
    /**
     * Gives the events that go on, in their order and with the batch's span, even if none is left. Replayed events must
     * be kept or dropped as they were the first time.
     */
    Batch intercept(Batch batch, Context context) throws IOException;

    /** Whether it might set, change or remove a header. */
    default boolean mayChange(String header) {
        return true;
    }

    /** Its source has ended. */
    default void close() throws IOException {}
}
