package dev.millrace.agent.takeover;

import dev.millrace.api.Deadline;
import dev.millrace.api.Scheduler;
import dev.millrace.api.takeover.Ownership;
import dev.millrace.api.takeover.SharedSource;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** One sink's connections to the claims of its channel's sources. They are needed rarely, so idle ones are closed. */
final class ClaimLookUps {
    private static final Duration IDLE = Duration.ofSeconds(15);

    private final Scheduler scheduler;
    private final Map<SharedSource, SharedSource.Claims> open = new HashMap<>();
    private Deadline idleAt;

    ClaimLookUps(Scheduler scheduler) {
        this.scheduler = scheduler;
        idleAt = scheduler.deadline(IDLE);
    }

    Map<String, Ownership> lookUp(SharedSource source, Set<String> streams) throws IOException {
        idleAt = scheduler.deadline(IDLE);
        return open.computeIfAbsent(source, SharedSource::claims).lookUp(streams);
    }

    void closeIfIdle() {
        if (!open.isEmpty() && idleAt.hasPassed()) {
            close();
        }
    }

    void close() {
        open.values().forEach(SharedSource.Claims::close);
        open.clear();
    }
}
