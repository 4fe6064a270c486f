package dev.millrace.agent.group;

import dev.millrace.api.Deadline;
import dev.millrace.api.Scheduler;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Which sinks of a group are out, and for how long. A rest doubles with each failure in a row. Not thread-safe. */
final class Backoff {
    private static final int MAX_DOUBLINGS = 20;

    private final Duration maxRest;
    private final Scheduler scheduler;
    private final Map<String, Integer> failures = new HashMap<>();
    private final Map<String, Deadline> resting = new HashMap<>();

    Backoff(Duration maxRest, Scheduler scheduler) {
        this.scheduler = scheduler;
        this.maxRest = maxRest;
    }

    void failed(String sink) {
        Duration rest = Duration.ofSeconds(1L << Math.min(MAX_DOUBLINGS, failures.merge(sink, 1, Integer::sum)));
        resting.put(sink, scheduler.deadline(Collections.min(List.of(rest, maxRest))));
    }

    /** A sink that asks for a turn has recovered, and is back once its rest is over. */
    void asked(String sink) {
        resting.computeIfPresent(sink, (name, until) -> until.hasPassed() ? null : until);
    }

    void succeeded(String sink) {
        failures.remove(sink);
    }

    boolean isUp(String sink) {
        return !resting.containsKey(sink);
    }
}
