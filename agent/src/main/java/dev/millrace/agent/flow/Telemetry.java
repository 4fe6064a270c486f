package dev.millrace.agent.flow;

import dev.millrace.api.Batch;
import dev.millrace.api.Counter;
import dev.millrace.api.Deadline;
import dev.millrace.api.KnownSecrets;
import dev.millrace.api.Metric;
import dev.millrace.api.Scheduler;
import java.io.Closeable;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/** What the monitors can see of one component: its metrics, its health and the events that pass it. Thread-safe. */
public final class Telemetry {
    /** A component whose thread has given no heartbeat for this long counts as stuck. */
    private static final Duration HEARTBEAT_TIMEOUT = Duration.ofMinutes(2);

    /** A failure, and how many times in a row the component had failed by then. */
    public record Failure(Instant time, String message, int count) {}

    private static final class DropwizardCounter extends com.codahale.metrics.Counter implements Counter {}

    final Scheduler scheduler;
    private final Instant started;
    private final Map<Metric, Counter> counters = new ConcurrentHashMap<>();
    private final Map<Metric, LongSupplier> gauges = new ConcurrentHashMap<>();
    private final List<Consumer<Batch>> taps = new CopyOnWriteArrayList<>();
    private volatile Optional<Failure> lastFailure = Optional.empty();
    private volatile boolean failing;
    private volatile String trouble = "";
    private volatile String degraded = "";
    private volatile Optional<Deadline> nextHeartbeat = Optional.empty();

    Telemetry(Scheduler scheduler) {
        this.scheduler = scheduler;
        started = scheduler.clock().instant();
    }

    public Instant started() {
        return started;
    }

    Counter counter(Metric metric) {
        return counters.computeIfAbsent(metric, any -> new DropwizardCounter());
    }

    void gauge(Metric metric, LongSupplier value) {
        gauges.put(metric, value);
    }

    /** Returns the present value of each metric, in the order of their names. */
    public Map<Metric, Long> metrics() {
        Map<Metric, Long> values = new TreeMap<>(Comparator.comparing(Metric::name));
        counters.forEach((metric, counter) -> values.put(metric, counter.getCount()));
        gauges.forEach((metric, gauge) -> values.put(metric, gauge.getAsLong()));
        return values;
    }

    public Optional<Failure> lastFailure() {
        return lastFailure;
    }

    /** Returns the reason why the component makes no progress, if it is stuck. */
    public Optional<String> stuck() {
        return lastFailure
                .filter(failure -> failing)
                .map(Failure::message)
                .or(() -> Optional.of(trouble).filter(reason -> !reason.isEmpty()))
                .or(() -> nextHeartbeat
                        .filter(Deadline::hasPassed)
                        .map(missed -> "it has not answered for " + HEARTBEAT_TIMEOUT.toMinutes() + " minutes"));
    }

    /** Returns the reason why the component gives a weaker guarantee than it should, if it does. */
    public Optional<String> degraded() {
        return Optional.of(degraded).filter(reason -> !reason.isEmpty());
    }

    /** Sets that reason, or takes it back with an empty one. Returns whether that is a change. */
    synchronized boolean degrade(String reason) {
        boolean changed = !degraded.equals(KnownSecrets.hide(reason));
        degraded = KnownSecrets.hide(reason);
        return changed;
    }

    void failed(String message, int count) {
        lastFailure = Optional.of(new Failure(scheduler.clock().instant(), message, count));
        failing = true;
    }

    void recovered() {
        failing = false;
    }

    void trouble(String reason) {
        trouble = KnownSecrets.hide(reason);
    }

    void heartbeat() {
        nextHeartbeat = Optional.of(scheduler.deadline(HEARTBEAT_TIMEOUT));
    }

    /** Offers a queue each batch that passes the component, until the result is closed. A full queue misses batches. */
    public Closeable tap(Queue<Batch> queue) {
        Consumer<Batch> tap = queue::offer;
        taps.add(tap);
        return () -> taps.remove(tap);
    }

    void offerToTaps(Batch batch) {
        if (!taps.isEmpty() && batch.size() > 0) {
            taps.forEach(tap -> tap.accept(batch));
        }
    }
}
