package dev.millrace.api;

import java.io.IOException;
import java.time.Clock;

/** The services that the runtime gives every component. */
public interface Context {
    /** The component's name in the config. */
    String name();

    /** A random id that stays the same for as long as the agent keeps its state folder. */
    String agentId();

    /** The wall clock. */
    Clock clock();

    /** The monotonic clock, and the means to wait and to start threads. */
    default Scheduler scheduler() {
        return Scheduler.system();
    }

    /** This component's part of the process's memory budget. Outside an agent, the component has a budget to itself. */
    default MemoryBudget.Account memory() {
        return MemoryBudget.ofThisHeap().open(ComponentKind.SOURCE);
    }

    /** How many bytes this component may buffer. A reload can change it. */
    default long memoryShare() {
        return memory().share();
    }

    /** Returns this component's value of a metric, which begins at zero. */
    Counter counter(Metric metric);

    /** Replaces the value of a gauge, such as a lag. */
    default void setGauge(Metric gauge, long value) {
        Counter counter = counter(gauge);
        counter.inc(value - counter.getCount());
    }

    /** Reports why the component makes no progress although nothing has failed. An empty reason clears the report. */
    default void trouble(String reason) {}

    /**
     * Logs what the component has begun to do, such as the port that it listens on. A retry does not repeat the line,
     * since that would read like a recovery.
     */
    default void announce(String line) {}

    /** Gives a heartbeat during a call that takes minutes, so that the component does not count as stuck. */
    default void alive() {}

    /**
     * Keeps events that cannot be delivered. They are on disk when this returns.
     *
     * @param reason one sentence, without event data
     */
    void deadLetter(Batch events, String reason) throws IOException;
}
