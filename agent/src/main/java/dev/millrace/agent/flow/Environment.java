package dev.millrace.agent.flow;

import dev.millrace.agent.config.ComponentId;
import dev.millrace.agent.state.StateFolder;
import dev.millrace.api.MemoryBudget;
import dev.millrace.api.Scheduler;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The services that all components of one agent share. */
public record Environment(
        StateFolder state, Scheduler scheduler, MemoryBudget memory, Map<ComponentId, Telemetry> telemetry) {
    public Environment(StateFolder state, Scheduler scheduler) {
        this(state, scheduler, MemoryBudget.ofThisHeap(), new ConcurrentHashMap<>());
    }

    /** Returns a component's telemetry, which is created on first use. */
    public Telemetry telemetry(ComponentId id) {
        return telemetry.computeIfAbsent(id, any -> new Telemetry(scheduler));
    }
}
