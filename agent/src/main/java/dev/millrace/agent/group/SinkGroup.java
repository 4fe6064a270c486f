package dev.millrace.agent.group;

import dev.millrace.api.Scheduler;

/** The checked settings of a sink group. Sinks are in the same group if they share one instance. */
public interface SinkGroup {
    /** The group of a sink that drains its channel without regard to other sinks. */
    SinkGroup NONE = scheduler -> (sink, wait) -> Integer.MAX_VALUE;

    /** Creates the state that the group's sinks share while they run. */
    Arbiter open(Scheduler scheduler);
}
