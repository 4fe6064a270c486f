package dev.millrace.agent.group;

import dev.millrace.api.Deadline;
import dev.millrace.api.Scheduler;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Tracks which sinks of a group are backing off. The time doubles with each failure in a row. Not thread-safe. */
final class Backoff {
    private static final int MAX_DOUBLINGS = 20;

    private final Duration max;
    private final Scheduler scheduler;
    private final Map<String, Integer> failures = new HashMap<>();
    private final Map<String, Deadline> downUntil = new HashMap<>();

    Backoff(Duration max, Scheduler scheduler) {
        this.scheduler = scheduler;
        this.max = max;
    }

    void failed(String sink) {
        Duration time = Duration.ofSeconds(1L << Math.min(MAX_DOUBLINGS, failures.merge(sink, 1, Integer::sum)));
        downUntil.put(sink, scheduler.deadline(Collections.min(List.of(time, max))));
    }

    /** A sink that asks for a turn has reopened, so it is up again if its backoff has ended. */
    void asked(String sink) {
        downUntil.computeIfPresent(sink, (name, until) -> until.hasPassed() ? null : until);
    }

    void succeeded(String sink) {
        failures.remove(sink);
    }

    boolean isUp(String sink) {
        return !downUntil.containsKey(sink);
    }

    /** Whether a sink is up, and has succeeded since its last failure. */
    boolean isWorking(String sink) {
        return isUp(sink) && !failures.containsKey(sink);
    }
}
