package dev.millrace.api.source;

import java.io.Closeable;
import java.io.IOException;

/** A running source. One thread makes all calls, and none may block for much longer than a second. */
public interface SourceReader extends Closeable {
    /**
     * Hands what has arrived to the context. It is called again once the channels have taken all of that.
     *
     * @return false if there was nothing to do, which makes the runtime rest for a moment
     */
    boolean poll() throws IOException, InterruptedException;

    /** Called instead of {@link #poll} while a channel is full or draining: keep sessions alive, but put nothing. */
    default void hold() throws IOException, InterruptedException {}

    /** Stops the intake, and puts whatever could not be read again. Channels now take it even if they are full. */
    default void stop() throws IOException, InterruptedException {}

    /** Releases upstream what has become safe, and frees all resources. */
    @Override
    void close() throws IOException;
}
