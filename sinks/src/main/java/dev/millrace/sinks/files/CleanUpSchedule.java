package dev.millrace.sinks.files;

import dev.millrace.api.Deadline;
import dev.millrace.api.Scheduler;
import java.time.Duration;

/**
 * Says when a writer should next look for what other agents have left. Leftovers are most likely just after a takeover,
 * and each look is costly, so the pause begins short and doubles. Not thread-safe.
 */
final class CleanUpSchedule {
    /** The pause stops growing at this many times the shortest. */
    private static final int MAX_FACTOR = 64;

    private final Scheduler scheduler;
    private final Duration shortest;
    private int factor = 1;
    private Deadline next;

    CleanUpSchedule(Scheduler scheduler, Duration shortest) {
        this.scheduler = scheduler;
        this.shortest = shortest;
        next = scheduler.deadline(shortest);
    }

    boolean isDue() {
        return next.hasPassed();
    }

    void afterCleanUp() {
        factor = Math.min(MAX_FACTOR, 2 * factor);
        next = scheduler.deadline(shortest.multipliedBy(factor));
    }

    void afterTakeover() {
        factor = 1;
        next = scheduler.deadline(shortest);
    }
}
