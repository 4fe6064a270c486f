package dev.millrace.agent.flow;

import com.codahale.metrics.Counter;
import com.codahale.metrics.MetricRegistry;
import dev.millrace.agent.state.DeadLetters;
import dev.millrace.api.Batch;
import dev.millrace.api.Context;
import java.io.IOException;
import java.time.Clock;
import java.util.Locale;
import java.util.function.LongSupplier;

/** The part of a context that is the same for every kind of component. */
public class ComponentContext implements Context {
    private final Environment environment;
    private final String kind;
    private final String name;
    private final DeadLetters deadLetters;

    /** The kind is {@code source}, {@code channel} or {@code sink}. */
    public ComponentContext(Environment environment, String kind, String name) {
        this.environment = environment;
        this.kind = kind;
        this.name = name;
        deadLetters = new DeadLetters(environment.state().path(), kind + "." + name, environment.clock());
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
        return environment.clock();
    }

    @Override
    public final Counter counter(String counter) {
        return environment.metrics().counter(metric(counter));
    }

    public final void gauge(String gauge, LongSupplier value) {
        environment.metrics().registerGauge(metric(gauge), value::getAsLong);
    }

    @Override
    public final void deadLetter(Batch events, String reason) throws IOException {
        deadLetters.add(events, reason);
        counter("DeadLetterCount").inc(events.size());
    }

    /** Named as Flume names them: {@code SINK.k1.EventDrainSuccessCount}. */
    private String metric(String metric) {
        return MetricRegistry.name(kind.toUpperCase(Locale.ROOT), name, metric);
    }
}
