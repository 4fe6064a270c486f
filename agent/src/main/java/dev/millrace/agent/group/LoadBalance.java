package dev.millrace.agent.group;

import dev.millrace.api.Deadline;
import dev.millrace.api.Scheduler;
import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Lets the working sinks take turns, each for its batch size. Only the takes alternate; the sinks write in parallel. */
public final class LoadBalance implements Arbiter {
    private enum Order {
        ROUND_ROBIN,
        RANDOM
    }

    private static final Setting<Order> ORDER = Setting.of(
                    "selector", ValueType.oneOf(Order.class), "Which sink is next.")
            .byDefault(Order.ROUND_ROBIN);
    private static final Setting<Boolean> BACKOFF = Setting.flag(
            "backoff", false, "Whether a failed sink rests, for two seconds and then twice as long each time.");
    private static final Setting<Duration> MAX_BACKOFF = Setting.of(
                    "selector.maxTimeOut", ValueType.MILLISECONDS, "The longest such rest.")
            .byDefault(30_000);

    /** A sink that does not use its turn within this time is skipped until it asks again. */
    private static final Duration TURN_TIMEOUT = Duration.ofSeconds(1);

    public static final ComponentType<Processor> TYPE = new ComponentType<>(
            Processor.class,
            List.of("load_balance", "org.apache.flume.sink.LoadBalancingSinkProcessor"),
            "The working sinks of a channel take turns, each for its batch size.",
            List.of(ORDER, BACKOFF, MAX_BACKOFF),
            // Sinks on different channels have nothing to share.
            settings -> sinks ->
                    sinks.stream().map(Processor.Member::channel).distinct().count() > 1
                            ? SinkGroup.NONE
                            : group(settings, sinks));

    public static final ComponentType<Processor> SINGLE = new ComponentType<>(
            Processor.class,
            List.of("default", "org.apache.flume.sink.DefaultSinkProcessor"),
            "Each sink drains its channel as if it were in no group.",
            List.of(),
            settings -> sinks -> SinkGroup.NONE);

    private final List<Processor.Member> sinks;
    private final boolean random;
    private final Scheduler scheduler;
    private final Backoff backoff;
    private final Set<String> unresponsive = new HashSet<>();
    private int current;

    /** The number of events that the current sink may still take in this turn. */
    private int quota;

    private @Nullable Deadline turnExpiry;

    private LoadBalance(List<Processor.Member> sinks, boolean random, Duration maxBackoff, Scheduler scheduler) {
        this.sinks = sinks;
        this.random = random;
        this.scheduler = scheduler;
        backoff = new Backoff(maxBackoff, scheduler);
        quota = sinks.get(0).batchSize();
    }

    private static SinkGroup group(Settings settings, List<Processor.Member> sinks) {
        boolean random = settings.get(ORDER) == Order.RANDOM;
        Duration maxBackoff = settings.get(BACKOFF) ? settings.get(MAX_BACKOFF) : Duration.ZERO;
        return scheduler -> new LoadBalance(sinks, random, maxBackoff, scheduler);
    }

    @Override
    public synchronized int await(String sink, Duration wait) throws InterruptedException {
        backoff.asked(sink);
        unresponsive.remove(sink);
        turnExpiry = turnExpiry == null ? scheduler.deadline(TURN_TIMEOUT) : turnExpiry;
        if (!hasTurn(sink) && turnExpiry.hasPassed()) {
            unresponsive.add(sinks.get(current).name());
        }
        if (!isAvailable(current)) {
            nextTurn();
        }
        if (!scheduler.await(this, () -> hasTurn(sink) && backoff.isUp(sink), wait)) {
            return 0;
        }
        turnExpiry = scheduler.deadline(TURN_TIMEOUT);
        return quota;
    }

    @Override
    public synchronized void took(String sink, int events) {
        quota -= hasTurn(sink) ? events : 0;
        if (quota <= 0) {
            nextTurn();
        }
    }

    @Override
    public synchronized void failed(String sink) {
        backoff.failed(sink);
        if (hasTurn(sink)) {
            nextTurn();
        }
    }

    @Override
    public synchronized void succeeded(String sink) {
        backoff.succeeded(sink);
    }

    private boolean hasTurn(String sink) {
        return sinks.get(current).name().equals(sink);
    }

    private boolean isAvailable(int member) {
        String sink = sinks.get(member).name();
        return backoff.isUp(sink) && !unresponsive.contains(sink);
    }

    private void nextTurn() {
        int start = random ? scheduler.random().nextInt(sinks.size()) : current + 1;
        current = IntStream.range(start, start + sinks.size())
                .map(i -> i % sinks.size())
                .filter(this::isAvailable)
                .findFirst()
                .orElse(current);
        quota = sinks.get(current).batchSize();
        turnExpiry = scheduler.deadline(TURN_TIMEOUT);
        notifyAll();
    }
}
