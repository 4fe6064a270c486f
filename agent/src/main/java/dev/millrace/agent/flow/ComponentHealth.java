package dev.millrace.agent.flow;

import dev.millrace.api.Batch;
import dev.millrace.api.Deadline;
import dev.millrace.api.Scheduler;
import java.io.Closeable;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** How one component is doing, beyond its counters. Its own thread reports, and any may look. */
public final class ComponentHealth {
    /** A call that has not returned by then counts as stuck. */
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    /** A failure, and how often the component has failed in a row. */
    public record Failure(Instant time, String message, int count) {}

    private final Scheduler scheduler;
    private final Instant started;
    private final List<Consumer<Batch>> taps = new CopyOnWriteArrayList<>();
    private volatile Optional<Failure> lastFailure = Optional.empty();
    private volatile boolean failing;
    private volatile String trouble = "";
    private volatile @Nullable Deadline expected;

    ComponentHealth(Scheduler scheduler) {
        this.scheduler = scheduler;
        started = scheduler.clock().instant();
    }

    public Instant started() {
        return started;
    }

    public Optional<Failure> lastFailure() {
        return lastFailure;
    }

    /** Why it makes no progress, if it is stuck. */
    public Optional<String> stuck() {
        Deadline due = expected;
        return lastFailure
                .filter(failure -> failing)
                .map(Failure::message)
                .or(() -> Optional.of(trouble).filter(reason -> !reason.isEmpty()))
                .or(() -> Optional.of("it has not answered for " + PATIENCE.toMinutes() + " minutes")
                        .filter(reason -> due != null && due.hasPassed()));
    }

    void failed(String message, int count) {
        lastFailure = Optional.of(new Failure(scheduler.clock().instant(), message, count));
        failing = true;
    }

    void works() {
        failing = false;
    }

    void trouble(String reason) {
        trouble = reason;
    }

    /** Its thread has come round again. */
    void beat() {
        expected = scheduler.deadline(PATIENCE);
    }

    /** The queue is offered each batch that passes, until the result is closed. */
    public Closeable tap(Queue<Batch> queue) {
        Consumer<Batch> tap = queue::offer;
        taps.add(tap);
        return () -> taps.remove(tap);
    }

    void passes(Batch batch) {
        if (!taps.isEmpty() && batch.size() > 0) {
            taps.forEach(tap -> tap.accept(batch));
        }
    }
}
