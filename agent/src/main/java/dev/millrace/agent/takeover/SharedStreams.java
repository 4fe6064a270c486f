package dev.millrace.agent.takeover;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.Deadline;
import dev.millrace.api.OffsetRanges;
import dev.millrace.api.Position;
import dev.millrace.api.Scheduler;
import dev.millrace.api.Span;
import dev.millrace.api.channel.EventQueue;
import dev.millrace.api.takeover.Delivery;
import dev.millrace.api.takeover.EventCounts;
import dev.millrace.api.takeover.Lineage;
import dev.millrace.api.takeover.Ownership;
import dev.millrace.api.takeover.SharedSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The streams of shared sources in one channel, and what has been delivered of them. The channel's sources and its
 * {@link SinkGate}s meet here. Its monitor guards all of that state, and is never held during I/O.
 */
final class SharedStreams {
    final String channel;

    /** Whether the shared sources feed no other channel. */
    final boolean isOnlyChannel;

    final String agentId;
    final Scheduler scheduler;

    /** The sinks that keep commit records. Each must take a stream over before any sink delivers it. */
    final List<SinkGate> recording = new ArrayList<>();

    private final EventQueue queue;
    private final Map<String, SharedSource> sources;
    private final Map<String, SharedStream> streams = new LinkedHashMap<>();
    private final Map<Lineage, Delivery> deliveries = new LinkedHashMap<>();

    /** The sources are those that feed the channel, by name. */
    SharedStreams(
            String channel,
            boolean isOnlyChannel,
            EventQueue queue,
            Map<String, SharedSource> sources,
            String agentId,
            Scheduler scheduler) {
        this.channel = channel;
        this.isOnlyChannel = isOnlyChannel;
        this.queue = queue;
        this.sources = new TreeMap<>(sources);
        this.agentId = agentId;
        this.scheduler = scheduler;
    }

    /** Returns the stream of a span, or null if no other agent would ever read it again. */
    @Nullable
    SharedStream find(@Nullable Span span) {
        if (span == null || span.kind() != Span.Kind.RETAINED || sources.isEmpty()) {
            return null;
        }
        synchronized (this) {
            SharedStream known = streams.get(span.stream());
            return known != null
                    ? known
                    : sources.entrySet().stream()
                            .filter(source -> source.getValue().recognizes(span))
                            // Several sources may be in groups of one name, even on different clusters.
                            .max(Comparator.comparing(source ->
                                    position(source.getKey(), span.stream()).isPresent()))
                            .map(source -> add(source.getKey(), span.stream()))
                            .orElse(null);
        }
    }

    private SharedStream add(String source, String stream) {
        return streams.computeIfAbsent(
                stream, any -> new SharedStream(stream, source, requireNonNull(sources.get(source)), scheduler));
    }

    /** The caller must hold the monitor. */
    Collection<SharedStream> all() {
        return streams.values();
    }

    synchronized void claimed(String source, String name, Ownership ownership) {
        if (!streams.containsKey(name) && queue.size() == 0) {
            forgetIdle();
        }
        // An earlier epoch must not pass on the strength of an old look-up, since this one brings the same offsets.
        streams.values().stream()
                .filter(other -> !other.name.equals(name) && other.mayPrecede(ownership))
                .forEach(SharedStream::distrust);
        add(source, name).claimed(ownership);
        notifyAll();
    }

    private void forgetIdle() {
        streams.values().removeIf(SharedStream::isIdle);
        deliveries
                .keySet()
                .retainAll(streams.values().stream()
                        .flatMap(stream -> Optional.ofNullable(stream.ownership()).stream())
                        .map(Ownership::lineage)
                        .collect(Collectors.toSet()));
    }

    synchronized void dropped(Span span, long eventTime) {
        SharedStream stream = streams.get(span.stream());
        if (stream != null) {
            stream.dropped.add(span.to(), eventTime);
        }
    }

    synchronized void revoked(Set<String> names) {
        named(names).forEach(SharedStream::revoked);
    }

    /** Waits until no sink has uncommitted events of these streams. */
    synchronized void awaitCommitted(Set<String> names, Deadline deadline) throws InterruptedException {
        deadline.await(this, () -> named(names).stream().allMatch(stream -> stream.writing.isEmpty()));
    }

    private List<SharedStream> named(Set<String> names) {
        return streams.values().stream()
                .filter(stream -> names.contains(stream.name))
                .toList();
    }

    synchronized boolean isTakenOver(String name) {
        SharedStream stream = streams.get(name);
        return stream != null && stream.recorded.containsAll(recording);
    }

    Optional<Position> position(String source, String stream) {
        return queue.positions().of(source).orElse(List.of()).stream()
                .filter(at -> at.stream().equals(stream))
                .findAny();
    }

    long deliveredOffset(String source, String stream) {
        return queue.positions().deliveredOffset(source, stream);
    }

    /** Returns what is known to be delivered of an ownership's lineage. The caller must hold the monitor. */
    Delivery delivered(Ownership ownership) {
        return deliveries.computeIfAbsent(ownership.lineage(), lineage -> Delivery.none(lineage, ownership.epoch()));
    }

    /** Adds what a sink has committed, or found in a record. The caller must hold the monitor. */
    void learn(Delivery delivery) {
        deliveries.computeIfPresent(delivery.lineage(), (lineage, known) -> known.inherit(delivery));
    }

    /**
     * Returns what a commit record should say of a stream. That includes the channel's own low-water mark, since sinks never
     * see offsets that were filtered out. The caller must hold the monitor.
     */
    Delivery describe(SharedStream stream, Ownership ownership) {
        List<OffsetRanges.Range> passed = new ArrayList<>();
        long eventTime = 0;
        // The mark of a lost stream also passes the events that were dropped.
        if (!ownership.isLost()) {
            long end = deliveredOffset(stream.sourceName, stream.name);
            eventTime = stream.dropped.advanceTo(end);
            OffsetRanges gaps = new OffsetRanges(0);
            ownership.gaps().forEach(gap -> gaps.add(gap.from(), gap.to()));
            delivered(ownership).gaps().forEach(gap -> gaps.add(gap.from(), gap.to()));
            for (long from = gaps.nextMissing(ownership.begin()); from < end; ) {
                long to = Math.min(end, gaps.nextPresent(from));
                passed.add(new OffsetRanges.Range(from, to));
                from = gaps.nextMissing(to);
            }
        }
        Delivery all = delivered(ownership)
                .merge(new Delivery(
                        ownership.lineage(),
                        ownership.epoch(),
                        passed,
                        ownership.gaps(),
                        EventCounts.NONE,
                        0,
                        eventTime));
        deliveries.put(all.lineage(), all);
        return all;
    }
}
