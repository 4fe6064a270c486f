package dev.millrace.agent.group;

import dev.millrace.api.Scheduler;
import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.Spelling;
import dev.millrace.api.config.ValueType;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** Gives all events to the working sink with the highest priority. */
public final class Failover implements Arbiter {
    private static final Setting<Integer> PRIORITY = Setting.of(
                    "priority",
                    ValueType.integer(Integer.MIN_VALUE, Integer.MAX_VALUE),
                    "A sink's priority; the highest comes first. Equal ones, and then those without, come in the group's order.")
            .with(Setting.Trait.FAMILY);
    private static final Setting<Duration> MAX_PENALTY = Setting.of(
                    "maxpenalty",
                    ValueType.MILLISECONDS,
                    "The longest rest of a failed sink, which begins at two seconds and doubles.")
            .byDefault(30_000);

    public static final ComponentType<Processor> TYPE = new ComponentType<>(
            Processor.class,
            List.of("failover", "org.apache.flume.sink.FailoverSinkProcessor"),
            "The working sink with the highest priority gets everything.",
            List.of(PRIORITY, MAX_PENALTY),
            settings -> sinks ->
                    group(settings, sinks.stream().map(Processor.Member::name).toList()));

    private final List<String> byPriority;
    private final Backoff backoff;

    private final Scheduler scheduler;

    private Failover(List<String> byPriority, Duration maxPenalty, Scheduler scheduler) {
        this.byPriority = byPriority;
        this.scheduler = scheduler;
        backoff = new Backoff(maxPenalty, scheduler);
    }

    private static SinkGroup group(Settings settings, List<String> sinks) {
        Map<String, Integer> priorities = settings.family(PRIORITY);
        priorities.keySet().stream()
                .filter(name -> !sinks.contains(name))
                .forEach(name -> settings.warn(
                        PRIORITY.key() + "." + name, "names no sink of this group" + Spelling.hint(name, sinks)));
        List<String> byPriority = sinks.stream()
                .sorted(Comparator.comparingInt((String sink) -> priorities.getOrDefault(sink, Integer.MIN_VALUE))
                        .reversed())
                .toList();
        Duration maxPenalty = settings.get(MAX_PENALTY);
        return scheduler -> new Failover(byPriority, maxPenalty, scheduler);
    }

    @Override
    public synchronized int await(String sink, Duration wait) throws InterruptedException {
        backoff.asked(sink);
        return scheduler.await(this, () -> isActive(sink), wait) ? Integer.MAX_VALUE : 0;
    }

    private boolean isActive(String sink) {
        return byPriority.stream().filter(backoff::isUp).limit(1).anyMatch(sink::equals);
    }

    @Override
    public synchronized void failed(String sink) {
        backoff.failed(sink);
        notifyAll();
    }

    @Override
    public synchronized void succeeded(String sink) {
        backoff.succeeded(sink);
    }

    @Override
    public boolean hasStandbys() {
        return true;
    }

    /** A failed sink gets a turn now and then to try again, but it stands by until it has succeeded. */
    @Override
    public synchronized boolean isStandby(String sink) {
        return byPriority.stream().filter(backoff::isWorking).limit(1).anyMatch(working -> !working.equals(sink));
    }
}
