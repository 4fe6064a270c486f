package dev.millrace.agent.flow;

import com.codahale.metrics.Counter;
import com.codahale.metrics.Gauge;
import com.codahale.metrics.MetricRegistry;
import dev.millrace.agent.state.StateFolder;
import dev.millrace.api.MemoryBudget;
import dev.millrace.api.Scheduler;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/** What all components of one agent share. */
public record Environment(
        StateFolder state,
        MetricRegistry metrics,
        Scheduler scheduler,
        MemoryBudget memory,
        Map<String, ComponentHealth> allVitals) {
    public Environment(StateFolder state, Scheduler scheduler) {
        this(state, new MetricRegistry(), scheduler, MemoryBudget.ofThisHeap(), new ConcurrentHashMap<>());
    }

    /** Names a component as Flume's metrics do: {@code SINK.k1}. The kind is {@code source}, {@code channel} or {@code sink}. */
    public static String id(String kind, String name) {
        return kind.toUpperCase(Locale.ROOT) + "." + name;
    }

    public ComponentHealth vitals(String id) {
        return allVitals.computeIfAbsent(id, any -> new ComponentHealth(scheduler));
    }

    /** The counters and gauges of a component, by their own names. */
    public SortedMap<String, Long> numbers(String id) {
        SortedMap<String, Long> numbers = new TreeMap<>();
        metrics.getMetrics().forEach((name, metric) -> {
            if (belongs(name, id)) {
                numbers.put(
                        name.substring(id.length() + 1),
                        metric instanceof Counter counter
                                ? counter.getCount()
                                : ((Number) ((Gauge<?>) metric).getValue()).longValue());
            }
        });
        return numbers;
    }

    /** Lets a component of that name begin anew. */
    public void forget(String id) {
        allVitals.remove(id);
        metrics.removeMatching((name, metric) -> belongs(name, id));
    }

    private static boolean belongs(String metric, String id) {
        return metric.startsWith(id) && metric.lastIndexOf('.') == id.length();
    }
}
