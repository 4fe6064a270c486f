package dev.millrace.api.source;

import java.io.Closeable;
import java.io.IOException;

/** A running source. One thread makes all calls, and none may block for much longer than a second. */
public interface SourceReader extends Closeable {
    /**
     * Puts the available events into the context. It is called again once the channels have accepted them all.
     *
     * @return false if there was nothing to do, which makes the runtime back off briefly
     */
    boolean poll() throws IOException, InterruptedException;

    /**
     * Replaces {@link #poll} while a channel is full or draining. It may keep connections alive, but must put nothing.
     */
    default void hold() throws IOException, InterruptedException {}

    /**
     * Stops receiving, and puts all buffered events that could not be read again. Channels accept them even when full.
     */
    default void stop() throws IOException, InterruptedException {}

    /** Acknowledges upstream the events that have become safe, and frees all resources. */
    @Override
    void close() throws IOException;
}
