package dev.millrace.agent.group;

import java.time.Duration;

/** Shares a channel out among the sinks of a group, each of which has its own thread. Thread-safe. */
public interface Arbiter {
    /** Waits for a sink's turn, and says how many events it may take; 0 if the turn did not come. */
    int await(String sink, Duration wait) throws InterruptedException;

    default void took(String sink, int events) {}

    /** The sink has put back what it had, and is out until it asks for a turn again. */
    default void failed(String sink) {}

    /** The sink has committed events. */
    default void succeeded(String sink) {}
}
