package dev.millrace.agent.config;

import dev.millrace.api.ComponentKind;

/** Identifies a source, channel or sink within an agent. Components of different kinds may have the same name. */
public record ComponentId(ComponentKind kind, String name) {
    /** Returns the form that Flume's metrics use, such as {@code SINK.k1}. */
    public String inMetrics() {
        return kind.name() + "." + name;
    }

    /** Returns the form that dead letters use, such as {@code sink.k1}. */
    public String inDeadLetters() {
        return kind + "." + name;
    }

    @Override
    public String toString() {
        return kind + " " + name;
    }
}
