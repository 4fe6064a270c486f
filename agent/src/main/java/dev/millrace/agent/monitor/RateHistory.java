package dev.millrace.agent.monitor;

import dev.millrace.agent.config.ComponentId;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Records each component's events per second over the last five minutes. Thread-safe. */
final class RateHistory {
    static final Duration STEP = Duration.ofSeconds(2);

    private static final int STEPS = 150;

    private final Map<ComponentId, Deque<Double>> rates = new HashMap<>();
    private Map<ComponentId, Long> counts = Map.of();
    private Instant time = Instant.EPOCH;

    synchronized void record(Status status) {
        Map<ComponentId, Long> now =
                status.parts().stream().collect(Collectors.toMap(Status.Part::id, Status.Part::events));
        long millis = Math.max(1, Duration.between(time, status.time()).toMillis());
        rates.keySet().retainAll(now.keySet());
        now.forEach((id, count) -> {
            Deque<Double> own = rates.computeIfAbsent(id, any -> new ArrayDeque<>());
            if (counts.containsKey(id)) {
                // Two decimals keep a single event apart from none, and the report short.
                own.addLast(Math.round(Math.max(0, count - counts.get(id)) * 100_000.0 / millis) / 100.0);
            }
            if (own.size() > STEPS) {
                own.removeFirst();
            }
        });
        counts = now;
        time = status.time();
    }

    /** Returns a component's rates, the oldest first. */
    synchronized List<Double> of(ComponentId id) {
        return List.copyOf(rates.getOrDefault(id, new ArrayDeque<>()));
    }
}
