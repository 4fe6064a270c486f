package dev.millrace.testkit;

import dev.millrace.api.Batch;
import dev.millrace.api.ComponentKind;
import dev.millrace.api.Context;
import dev.millrace.api.Counter;
import dev.millrace.api.MemoryBudget;
import dev.millrace.api.Metric;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** A context that keeps its dead letters in memory and has a clock that tests move. */
public class TestContext implements Context {
    /** A dead letter: an event that a component rejected. */
    public record DeadLetter(String body, String reason) {}

    private final String agentId = Scratch.name();
    private final TestClock clock = new TestClock();
    private final Map<String, Counter> counters = new ConcurrentHashMap<>();
    private final List<DeadLetter> deadLetters = new CopyOnWriteArrayList<>();
    private final MemoryBudget budget = new MemoryBudget(256 << 20);
    private final MemoryBudget.Account memory;

    public TestContext() {
        this(ComponentKind.SOURCE);
    }

    protected TestContext(ComponentKind role) {
        memory = budget.open(role);
    }

    /** The budget of a 256 MB heap, from which this component has its share. */
    public final MemoryBudget budget() {
        return budget;
    }

    @Override
    public final MemoryBudget.Account memory() {
        return memory;
    }

    @Override
    public final String name() {
        return "test";
    }

    @Override
    public final String agentId() {
        return agentId;
    }

    @Override
    public final TestClock clock() {
        return clock;
    }

    @Override
    public final Counter counter(Metric metric) {
        return counter(metric.name());
    }

    /** Finds a counter by the name that users see. */
    public final Counter counter(String name) {
        return counters.computeIfAbsent(name, any -> Counter.detached());
    }

    @Override
    public final void deadLetter(Batch events, String reason) {
        Events.bodies(events).forEach(body -> deadLetters.add(new DeadLetter(body, reason)));
    }

    public final List<DeadLetter> deadLetters() {
        return deadLetters;
    }
}
