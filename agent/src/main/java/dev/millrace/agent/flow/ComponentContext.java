package dev.millrace.agent.flow;

import com.codahale.metrics.MetricRegistry;
import dev.millrace.agent.state.DeadLetters;
import dev.millrace.api.Batch;
import dev.millrace.api.Context;
import dev.millrace.api.Counter;
import dev.millrace.api.MemoryBudget;
import dev.millrace.api.Metric;
import dev.millrace.api.Scheduler;
import java.io.IOException;
import java.time.Clock;
import java.util.Locale;
import java.util.function.LongSupplier;
import org.slf4j.LoggerFactory;

/** The part of a context that is the same for every kind of component. */
public class ComponentContext implements Context {
    final Scheduler scheduler;
    private final Environment environment;
    private final String id;
    private final ComponentHealth vitals;
    private final String name;
    private final DeadLetters deadLetters;
    private final MemoryBudget.Account memory;

    /** The kind is {@code source}, {@code channel} or {@code sink}. */
    public ComponentContext(Environment environment, String kind, String name) {
        this.environment = environment;
        scheduler = environment.scheduler();
        id = Environment.id(kind, name);
        vitals = environment.vitals(id);
        this.name = name;
        memory = environment.memory().open(MemoryBudget.Role.valueOf(kind.toUpperCase(Locale.ROOT)));
        deadLetters = new DeadLetters(
                environment.state().path(),
                kind + "." + name,
                environment.scheduler().clock());
    }

    @Override
    public final String name() {
        return name;
    }

    @Override
    public final String agentId() {
        return environment.state().agentId();
    }

    @Override
    public final Clock clock() {
        return scheduler.clock();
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
        return (Counter) environment.metrics().counter(metric(metric.name()), Registered::new);
    }

    private static final class Registered extends com.codahale.metrics.Counter implements Counter {}

    public final void gauge(Metric gauge, LongSupplier value) {
        environment.metrics().registerGauge(metric(gauge.name()), value::getAsLong);
    }

    @Override
    public final void deadLetter(Batch events, String reason) throws IOException {
        deadLetters.add(events, reason);
        counter(RuntimeMetrics.DEAD_LETTERS).inc(events.size());
    }

    @Override
    public final void trouble(String reason) {
        if (!reason.isEmpty() && vitals.stuck().isEmpty()) {
            LoggerFactory.getLogger(ComponentContext.class).warn("{} is stuck: {}", name, reason);
        }
        vitals.trouble(reason);
    }

    final ComponentHealth vitals() {
        return vitals;
    }

    private String metric(String metric) {
        return MetricRegistry.name(id, metric);
    }

    @Override
    public void alive() {
        vitals().beat();
    }
}
