package dev.millrace.agent.group;

import java.time.Duration;

/** Decides which sinks of a running group may take events. Each sink calls it from its own thread. */
public interface Arbiter {
    /** Waits for a sink's turn, and returns how many events it may take, or 0 if the turn did not come in time. */
    int await(String sink, Duration wait) throws InterruptedException;

    default void took(String sink, int events) {}

    /** Reports that a sink has failed and rolled back. It gets no turn until it has reopened and asks for one. */
    default void failed(String sink) {}

    /** Reports that a sink has committed events, or that the cause of its failure is gone. */
    default void succeeded(String sink) {}

    /** Whether the group lets one sink work while the others stand by. */
    default boolean hasStandbys() {
        return false;
    }

    /** Whether another sink does the work in this one's place. Any thread may ask. */
    default boolean isStandby(String sink) {
        return false;
    }
}
