package dev.millrace.agent.flow;

import dev.millrace.agent.config.ComponentId;
import dev.millrace.agent.state.DeadLetters;
import dev.millrace.api.Batch;
import dev.millrace.api.Context;
import dev.millrace.api.Counter;
import dev.millrace.api.KnownSecrets;
import dev.millrace.api.MemoryBudget;
import dev.millrace.api.Metric;
import dev.millrace.api.Scheduler;
import java.io.IOException;
import java.time.Clock;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.LoggerFactory;

/** The part of a context that is the same for every kind of component. */
public abstract class ComponentContext implements Context {
    public final ComponentId id;
    final Scheduler scheduler;
    final Telemetry telemetry;
    private final Set<String> announced = ConcurrentHashMap.newKeySet();
    private final Clock clock;
    private final String agentId;
    private final DeadLetters deadLetters;
    private final MemoryBudget.Account memory;

    ComponentContext(Environment environment, ComponentId id) {
        scheduler = environment.scheduler();
        telemetry = environment.telemetry(id);
        clock = scheduler.clock();
        this.id = id;
        agentId = environment.state().agentId();
        deadLetters = new DeadLetters(environment.state().path(), id.inDeadLetters(), clock);
        memory = environment.memory().open(id.kind());
    }

    @Override
    public final String name() {
        return id.name();
    }

    @Override
    public final String agentId() {
        return agentId;
    }

    @Override
    public final Clock clock() {
        return clock;
    }

    @Override
    public final Scheduler scheduler() {
        return scheduler;
    }

    @Override
    public final MemoryBudget.Account memory() {
        return memory;
    }

    @Override
    public final Counter counter(Metric metric) {
        return telemetry.counter(metric);
    }

    @Override
    public void deadLetter(Batch events, String reason) throws IOException {
        deadLetters.add(events, KnownSecrets.hide(reason));
        counter(RuntimeMetrics.DEAD_LETTERS).inc(events.size());
    }

    @Override
    public final void trouble(String reason) {
        if (!reason.isEmpty() && telemetry.stuck().isEmpty()) {
            LoggerFactory.getLogger(ComponentContext.class).warn("{} is stuck: {}", name(), reason);
        }
        telemetry.trouble(reason);
    }

    @Override
    public final void alive() {
        telemetry.heartbeat();
    }

    @Override
    public final void announce(String line) {
        if (announced.add(line)) {
            LoggerFactory.getLogger(ComponentContext.class).info("{}", line);
        }
    }
}
