package dev.millrace.agent.flow;

import dev.millrace.agent.config.ComponentId;
import dev.millrace.api.Batch;
import dev.millrace.api.ComponentKind;
import dev.millrace.api.channel.Channel;
import dev.millrace.api.channel.ChannelContext;
import dev.millrace.api.channel.EventQueue;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** A channel of a running agent, and the context in which it runs. */
public final class OpenChannel extends ComponentContext implements ChannelContext {
    /** The number of sources that are waiting for this channel's sinks to commit. */
    final AtomicInteger waitingSources = new AtomicInteger();

    /** For each sink, the events that are still in the channel, but no longer count against its capacity. */
    final Map<String, LongSupplier> roomMadeBySinks = new ConcurrentHashMap<>();

    final BacklogTracker backlog;
    private final Path folder;
    private final EventQueue queue;

    /** Opens what a folder holds. */
    public OpenChannel(Environment environment, String name, Channel channel, Path folder) throws IOException {
        super(environment, new ComponentId(ComponentKind.CHANNEL, name));
        this.folder = folder;
        queue = channel.open(this);
        backlog = new BacklogTracker(queue);
        counter(RuntimeMetrics.RESTORED).inc(queue.size());
        telemetry.gauge(RuntimeMetrics.CHANNEL_SIZE, queue::size);
        telemetry.gauge(RuntimeMetrics.CHANNEL_CAPACITY, queue::capacity);
        telemetry.gauge(RuntimeMetrics.CAPACITY_USED, this::capacityUsed);
    }

    /** The counts are not read at one instant, so a commit in between could make the difference negative. */
    private long capacityUsed() {
        long roomMade = roomMadeBySinks.values().stream()
                .mapToLong(LongSupplier::getAsLong)
                .sum();
        return Math.max(0, queue.size() - roomMade);
    }

    @Override
    public Path folder() {
        return folder;
    }

    @Override
    public void reportAge(Supplier<Duration> oldestEventAge) {
        telemetry.gauge(
                RuntimeMetrics.OLDEST_EVENT_AGE, () -> oldestEventAge.get().toSeconds());
    }

    public EventQueue queue() {
        return queue;
    }

    /** Puts a batch whether or not it fits, and counts it. */
    void put(String source, Batch batch) {
        backlog.put(source, batch);
        counter(RuntimeMetrics.PUT_ATTEMPTED).inc(batch.size());
        counter(RuntimeMetrics.PUT).inc(batch.size());
        telemetry.offerToTaps(batch);
    }
}
