package dev.millrace.simulator.world;

import dev.millrace.api.Span;
import java.util.ArrayList;
import java.util.List;

/** A sequence of events that waits for one source. It outlives the agent's processes. */
final class Feed {
    final String name;
    final Span.Kind kind;
    final List<Event> events = new ArrayList<>();

    /** The events below this offset are gone from the sender, for good. */
    int released;

    /** The events below this offset have been handed to the agent at least once. */
    int sent;

    Feed(String name, Span.Kind kind) {
        this.name = name;
        this.kind = kind;
    }
}
