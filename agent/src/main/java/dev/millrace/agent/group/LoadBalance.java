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

/** The working sinks take turns, each for its batch size. They write side by side. */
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
    private static final Setting<Duration> MAX_REST = Setting.of(
                    "selector.maxTimeOut", ValueType.MILLISECONDS, "The longest such rest.")
            .byDefault(30_000);

    /** A sink that does not come for its turn within this time is passed over until it does. */
    private static final Duration PATIENCE = Duration.ofSeconds(1);

    public static final ComponentType<Processor> TYPE = new ComponentType<>(
            Processor.class,
            List.of("load_balance", "org.apache.flume.sink.LoadBalancingSinkProcessor"),
            "The working sinks of a channel take turns, each for its batch size.",
            List.of(ORDER, BACKOFF, MAX_REST),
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
    private final Backoff health;
    private final Set<String> late = new HashSet<>();
    private int holder;
    private int left;
    private @Nullable Deadline holderDue;

    private LoadBalance(List<Processor.Member> sinks, boolean random, Duration maxBackoff, Scheduler scheduler) {
        this.sinks = sinks;
        this.random = random;
        this.scheduler = scheduler;
        health = new Backoff(maxBackoff, scheduler);
        left = sinks.get(0).batchSize();
    }

    private static SinkGroup group(Settings settings, List<Processor.Member> sinks) {
        boolean random = settings.get(ORDER) == Order.RANDOM;
        Duration maxBackoff = settings.get(BACKOFF) ? settings.get(MAX_REST) : Duration.ZERO;
        return scheduler -> new LoadBalance(sinks, random, maxBackoff, scheduler);
    }

    @Override
    public synchronized int await(String sink, Duration wait) throws InterruptedException {
        health.asked(sink);
        late.remove(sink);
        holderDue = holderDue == null ? scheduler.deadline(PATIENCE) : holderDue;
        if (!holds(sink) && holderDue.hasPassed()) {
            late.add(sinks.get(holder).name());
        }
        if (!isAvailable(holder)) {
            pass();
        }
        if (!scheduler.await(this, () -> holds(sink) && health.isUp(sink), wait)) {
            return 0;
        }
        holderDue = scheduler.deadline(PATIENCE);
        return left;
    }

    @Override
    public synchronized void took(String sink, int events) {
        left -= holds(sink) ? events : 0;
        if (left <= 0) {
            pass();
        }
    }

    @Override
    public synchronized void failed(String sink) {
        health.failed(sink);
        if (holds(sink)) {
            pass();
        }
    }

    @Override
    public synchronized void succeeded(String sink) {
        health.succeeded(sink);
    }

    private boolean holds(String sink) {
        return sinks.get(holder).name().equals(sink);
    }

    private boolean isAvailable(int member) {
        return health.isUp(sinks.get(member).name())
                && !late.contains(sinks.get(member).name());
    }

    private void pass() {
        int start = random ? scheduler.random().nextInt(sinks.size()) : holder + 1;
        holder = IntStream.range(start, start + sinks.size())
                .map(i -> i % sinks.size())
                .filter(this::isAvailable)
                .findFirst()
                .orElse(holder);
        left = sinks.get(holder).batchSize();
        holderDue = scheduler.deadline(PATIENCE);
        notifyAll();
    }
}
