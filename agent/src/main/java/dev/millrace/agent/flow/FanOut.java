package dev.millrace.agent.flow;

import static java.util.Objects.requireNonNull;

import dev.millrace.agent.config.ComponentId;
import dev.millrace.agent.selector.Routing;
import dev.millrace.agent.takeover.SourceHandover;
import dev.millrace.api.Batch;
import dev.millrace.api.Deadline;
import dev.millrace.api.Interceptor;
import dev.millrace.api.Metric;
import dev.millrace.api.Position;
import dev.millrace.api.Span;
import dev.millrace.api.channel.EventQueue;
import dev.millrace.api.source.SourceContext;
import dev.millrace.api.source.SourceReader;
import dev.millrace.api.takeover.Handover;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToLongFunction;

/** A source's context. It passes the source's events through the interceptors, and routes them to the channels. */
final class FanOut extends ComponentContext implements SourceContext {
    private static final Duration SAFE_POLL = Duration.ofMillis(10);
    private static final Duration STORE_TIMEOUT = Duration.ofSeconds(1);
    private static final Duration STOP_POLL = Duration.ofMillis(100);

    private final String key;
    private final Router router;
    private final Signal stopping;
    private final Optional<SourceHandover> handover;
    private final List<ChannelWriter> writers = new ArrayList<>();
    private final ResumePoints resumePoints;
    private final Set<String> lostChannels;
    private final Set<String> unread = new HashSet<>();
    private final Set<String> storedStreams = new HashSet<>();
    private boolean storesStreamsFirst;
    private boolean caughtUp;
    private boolean ignoringCapacity;

    /**
     * Connects a source to its channels.
     *
     * @param key the name under which the channels store the source's positions
     * @param stopping ends the waiting of requests for room
     */
    FanOut(
            Environment environment,
            ComponentId id,
            String key,
            Interceptor interceptors,
            Routing routing,
            Map<String, OpenChannel> channels,
            Signal stopping,
            Optional<SourceHandover> handover) {
        super(environment, id);
        this.key = key;
        router = new Router(this, interceptors, routing);
        this.stopping = stopping;
        this.handover = handover;
        lostChannels = environment.state().lostChannels();
        for (Routing.Route route : routing.routes()) {
            OpenChannel channel = requireNonNull(channels.get(route.channel()));
            writers.add(new ChannelWriter(key, channel, route.optional(), counter(RuntimeMetrics.OPTIONAL_SKIPPED)));
        }
        // The required channels decide where the source resumes. If none is required, they all do.
        List<ChannelWriter> required =
                writers.stream().filter(writer -> !writer.optional).toList();
        resumePoints = new ResumePoints(key, queues(required.isEmpty() ? writers : required));
    }

    private static List<EventQueue> queues(List<ChannelWriter> writers) {
        return writers.stream().map(ChannelWriter::queue).toList();
    }

    /** Registers the source with its channels, and with no other of the agent's. */
    void register(List<EventQueue> all) throws IOException, InterruptedException {
        registerPositions(all);
        writers.forEach(writer -> writer.channel.backlog.addSource(key));
    }

    /** Works like {@link #register}, for a source for which the sinks need not hold event time back. */
    void registerPositions(List<EventQueue> all) throws IOException, InterruptedException {
        List<ChannelWriter> lost = writers.stream()
                .filter(writer -> lostChannels.contains(writer.channel.name()))
                .toList();
        resumePoints.migrate(queues(writers), queues(lost), all);
    }

    @Override
    public List<Position> positions() {
        return resumePoints.positions();
    }

    @Override
    public void put(Batch batch) throws IOException {
        Span span = batch.span();
        if (storesStreamsFirst && span != null) {
            store(span);
        }
        List<Batch> shares = router.route(batch).shares();
        if (handover.isPresent() && shares.stream().anyMatch(share -> share.size() == 0)) {
            handover.get().dropped(batch);
        }
        for (int i = 0; i < writers.size(); i++) {
            writers.get(i).add(shares.get(i));
        }
        counter(RuntimeMetrics.ACCEPTED).inc(batch.size());
        if (span != null && batch.size() > 0) {
            counter(RuntimeMetrics.REQUESTS_RECEIVED).inc();
            counter(RuntimeMetrics.REQUESTS_ACCEPTED).inc();
        }
        if (ignoringCapacity) {
            writers.forEach(ChannelWriter::force);
        }
    }

    @Override
    public long waitingEvents() {
        return writers.stream().mapToLong(ChannelWriter::pendingEvents).max().orElse(0);
    }

    /** From now on, each new stream is on disk before a sink can see its events. A crash then cannot change its name. */
    void storeStreamsFirst() {
        storesStreamsFirst = true;
    }

    private void store(Span span) throws IOException {
        if (span.kind() == Span.Kind.LAST) {
            storedStreams.remove(span.stream());
        } else if (storedStreams.add(span.stream())) {
            for (ChannelWriter writer : writers) {
                writer.add(Batch.marker(span.between(span.from(), span.from())));
                writer.force();
            }
            try {
                sync(scheduler.deadline(STORE_TIMEOUT));
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new InterruptedIOException("interrupted while storing a position");
            }
        }
    }

    @Override
    public boolean offer(List<Batch> request, Duration waited) throws IOException, InterruptedException {
        return offer(request, waited, RuntimeMetrics.REQUESTS_RECEIVED, RuntimeMetrics.REQUESTS_ACCEPTED);
    }

    @Override
    public boolean offerSingle(List<Batch> request, Duration waited) throws IOException, InterruptedException {
        return offer(request, waited, RuntimeMetrics.SINGLES_RECEIVED, RuntimeMetrics.SINGLES_ACCEPTED);
    }

    private boolean offer(List<Batch> request, Duration waited, Metric received, Metric accepted)
            throws IOException, InterruptedException {
        counter(received).inc();
        List<Router.Routed> routed = new ArrayList<>();
        for (Batch batch : request) {
            routed.add(router.route(batch));
        }
        Map<ChannelWriter, List<Batch>> shares = new LinkedHashMap<>();
        for (ChannelWriter writer : writers) {
            List<Batch> share = routed.stream()
                    .map(each -> each.shares().get(writers.indexOf(writer)))
                    .toList();
            if (!writer.optional && !awaitRoom(writer.queue(), share, waited)) {
                counter(RuntimeMetrics.REQUESTS_REFUSED).inc();
                counter(RuntimeMetrics.REFUSED)
                        .inc(routed.stream().mapToInt(Router.Routed::events).sum());
                return false;
            }
            shares.put(writer, share);
        }
        shares.forEach((writer, share) -> {
            share.forEach(writer::add);
            if (ignoringCapacity || !writer.optional) {
                writer.force();
            }
        });
        counter(accepted).inc();
        counter(RuntimeMetrics.ACCEPTED)
                .inc(request.stream().mapToInt(Batch::size).sum());
        return true;
    }

    /** Waits for the rest of the channel's keep-alive, in short steps so that a stop is noticed. */
    private boolean awaitRoom(EventQueue queue, List<Batch> share, Duration waited) throws InterruptedException {
        int events = share.stream().mapToInt(Batch::size).sum();
        long weight = share.stream().mapToLong(Batch::weight).sum();
        Deadline deadline = scheduler.deadline(queue.keepAlive().minus(waited));
        Duration step = Duration.ZERO;
        while (events > 0 && !queue.awaitRoom(events, weight, step)) {
            if (stopping.isRaised() || deadline.hasPassed()) {
                return false;
            }
            step = Collections.min(List.of(STOP_POLL, deadline.left()));
        }
        return true;
    }

    /** A dead letter counts as received, also if the source made it of input that never became part of a batch. */
    @Override
    public void deadLetter(Batch events, String reason) throws IOException {
        super.deadLetter(events, reason);
        counter(RuntimeMetrics.RECEIVED).inc(events.size());
    }

    /** Moves waiting batches into the channels as they have room, and returns whether none is left. */
    boolean drain(Duration wait) throws InterruptedException {
        Deadline deadline = scheduler.deadline(wait);
        boolean drained = true;
        for (ChannelWriter writer : writers) {
            drained &= writer.drain(deadline);
        }
        return drained;
    }

    /** Makes the channels take events from now on even when they are full. A stopping source has few left. */
    void ignoreCapacity() {
        ignoringCapacity = true;
        writers.forEach(ChannelWriter::force);
    }

    @Override
    public boolean flush(Duration wait) throws IOException, InterruptedException {
        Deadline deadline = scheduler.deadline(wait);
        return drain(wait) && sync(deadline);
    }

    /** Syncs every channel, and returns whether the required ones finished in time. */
    boolean sync(Deadline deadline) throws IOException, InterruptedException {
        boolean synced = true;
        for (ChannelWriter writer : writers) {
            synced &= writer.queue().sync(deadline.left()) || writer.optional;
        }
        return synced;
    }

    @Override
    public void expect(String stream) {
        unread.add(stream);
    }

    @Override
    public void caughtUp() {
        caughtUp = true;
    }

    /** Polls the reader, and tells the channels what it reported about its unread input. Returns whether it had work. */
    boolean poll(SourceReader reader) throws IOException, InterruptedException {
        unread.clear();
        caughtUp = false;
        long began = clock().millis();
        boolean busy = reader.poll();
        Set<String> streams = Set.copyOf(unread);
        for (ChannelWriter writer : writers) {
            writer.channel.backlog.unread(key, streams);
            if (caughtUp && !writer.hasPending()) {
                writer.channel.backlog.caughtUp(key, began);
            }
        }
        return busy;
    }

    @Override
    public long safeOffset(String stream) {
        return resumePoints.safeOffset(stream);
    }

    @Override
    public long deliveredOffset(String stream) {
        return resumePoints.deliveredOffset(stream);
    }

    @Override
    public Optional<Handover> handover() {
        return handover.map(Handover.class::cast);
    }

    @Override
    public boolean awaitSafe(Map<String, Long> offsets, Duration wait) throws IOException, InterruptedException {
        return await(this::safeOffset, offsets, wait);
    }

    @Override
    public boolean awaitDelivered(Map<String, Long> offsets, Duration wait) throws IOException, InterruptedException {
        return await(this::deliveredOffset, offsets, wait);
    }

    private boolean await(ToLongFunction<String> reached, Map<String, Long> offsets, Duration wait)
            throws IOException, InterruptedException {
        Deadline deadline = scheduler.deadline(wait);
        boolean safe = flush(wait);
        writers.forEach(writer -> writer.channel.waitingSources.incrementAndGet());
        try {
            while (safe
                    && !offsets.entrySet().stream()
                            .allMatch(end -> reached.applyAsLong(end.getKey()) >= end.getValue())) {
                scheduler.sleep(SAFE_POLL);
                safe = !deadline.hasPassed();
            }
        } finally {
            writers.forEach(writer -> writer.channel.waitingSources.decrementAndGet());
        }
        return safe;
    }
}
