package dev.millrace.agent.flow;

import static java.util.Objects.requireNonNull;

import dev.millrace.agent.selector.Routing;
import dev.millrace.api.Batch;
import dev.millrace.api.Counter;
import dev.millrace.api.Deadline;
import dev.millrace.api.Interceptor;
import dev.millrace.api.Position;
import dev.millrace.api.channel.EventQueue;
import dev.millrace.api.source.SourceContext;
import dev.millrace.api.source.SourceReader;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** A source's context: it runs the interceptors, and shares the events out among the channels. */
final class FanOut extends ComponentContext implements SourceContext {
    private static final Duration SAFE_POLL = Duration.ofMillis(10);
    private static final Duration STOP_POLL = Duration.ofMillis(100);

    private final String key;
    private final List<Interceptor> interceptors;
    private final Function<Batch, List<Batch>> split;
    private final List<ChannelWriter> outlets;

    /** The channels whose positions count: the required ones, or all if none is. */
    private final List<EventQueue> deciding;

    private final Counter received = counter(RuntimeMetrics.RECEIVED);
    private final Counter accepted = counter(RuntimeMetrics.ACCEPTED);
    private final Set<String> unread = new HashSet<>();
    private boolean caughtUp;
    private boolean forcing;
    private volatile boolean stopping;

    /** Metrics and dead letters go under the name, and the channels keep the positions under the key. */
    FanOut(
            Environment environment,
            String name,
            String key,
            List<Interceptor> interceptors,
            Routing routing,
            Map<String, OpenChannel> channels) {
        super(environment, "source", name);
        this.key = key;
        this.interceptors = interceptors;
        Counter skipped = counter(RuntimeMetrics.OPTIONAL_SKIPPED);
        split = routing.split();
        outlets = routing.routes().stream()
                .map(route -> new ChannelWriter(
                        key, route, requireNonNull(channels.get(route.channel())), skipped, scheduler))
                .toList();
        boolean anyRequired = !outlets.stream().allMatch(ChannelWriter::isOptional);
        deciding = outlets.stream()
                .filter(outlet -> !anyRequired || !outlet.isOptional())
                .map(ChannelWriter::queue)
                .toList();
    }

    /**
     * Starts channels that are new to this source at its resume point, and leaves those that it no longer feeds.
     *
     * @param others channels that it may have fed before a config edit
     */
    void adoptChannels(List<EventQueue> others) throws IOException, InterruptedException {
        boolean known =
                deciding.stream().anyMatch(queue -> queue.positions().of(key).isPresent());
        List<Position> start = ResumePoints.of(key, known ? deciding : others);
        for (ChannelWriter outlet : outlets) {
            if (outlet.queue().positions().of(key).isEmpty()) {
                outlet.queue().positions().register(key, start);
            }
            outlet.backlog().add(key);
        }
        for (EventQueue other : others) {
            if (other.positions().of(key).isPresent()
                    && outlets.stream().map(ChannelWriter::queue).noneMatch(other::equals)) {
                other.positions().unregister(key);
            }
        }
    }

    @Override
    public List<Position> positions() {
        return ResumePoints.of(key, deciding);
    }

    @Override
    public void put(Batch batch) throws IOException {
        List<Batch> shares = split.apply(intercept(batch));
        for (int i = 0; i < outlets.size(); i++) {
            outlets.get(i).add(shares.get(i));
        }
        accepted.inc(batch.size());
        if (forcing) {
            force();
        }
    }

    @Override
    public boolean offer(List<Batch> request, Duration waited) throws IOException, InterruptedException {
        counter(RuntimeMetrics.REQUESTS_RECEIVED).inc();
        List<List<Batch>> splits = new ArrayList<>();
        for (Batch batch : request) {
            splits.add(split.apply(intercept(batch)));
        }
        Map<ChannelWriter, List<Batch>> shares = new LinkedHashMap<>();
        for (ChannelWriter outlet : outlets) {
            List<Batch> share = splits.stream()
                    .map(each -> each.get(outlets.indexOf(outlet)))
                    .toList();
            int events = share.stream().mapToInt(Batch::size).sum();
            long weight = share.stream().mapToLong(Batch::weight).sum();
            if (!outlet.isOptional() && events > 0 && !awaitRoom(outlet.queue(), events, weight, waited)) {
                counter(RuntimeMetrics.REQUESTS_REFUSED).inc();
                return false;
            }
            shares.put(outlet, share);
        }
        shares.forEach((outlet, share) -> {
            share.forEach(outlet::add);
            if (forcing || !outlet.isOptional()) {
                outlet.force();
            }
        });
        counter(RuntimeMetrics.REQUESTS_ACCEPTED).inc();
        accepted.inc(request.stream().mapToInt(Batch::size).sum());
        return true;
    }

    private boolean awaitRoom(EventQueue queue, int events, long weight, Duration waited) throws InterruptedException {
        Deadline deadline = scheduler.deadline(queue.keepAlive().minus(waited));
        while (!stopping && deadline.left().compareTo(STOP_POLL) > 0) {
            if (queue.awaitRoom(events, weight, STOP_POLL)) {
                return true;
            }
        }
        return queue.awaitRoom(events, weight, stopping ? Duration.ZERO : deadline.left());
    }

    /** Requests no longer wait for room. Any thread may call this. */
    void stopWaiting() {
        stopping = true;
    }

    private Batch intercept(Batch batch) throws IOException {
        received.inc(batch.size());
        Batch kept = batch;
        for (Interceptor interceptor : interceptors) {
            // Dead letters that are sent again pass the same interceptors on another thread.
            synchronized (interceptor) {
                kept = kept.size() == 0 ? kept : interceptor.intercept(kept, this);
            }
        }
        vitals().passes(kept);
        return kept;
    }

    void closeInterceptors() throws IOException {
        for (Interceptor interceptor : interceptors) {
            interceptor.close();
        }
    }

    /** Says whether all that was put is in the channels. */
    boolean drain(Duration wait) throws InterruptedException {
        Deadline deadline = scheduler.deadline(wait);
        boolean drained = true;
        for (ChannelWriter outlet : outlets) {
            drained &= outlet.drain(deadline);
        }
        return drained;
    }

    /** From now on channels take events even when they are full: the source is stopping, and has little left. */
    void force() {
        forcing = true;
        outlets.forEach(ChannelWriter::force);
    }

    @Override
    public boolean flush(Duration wait) throws IOException, InterruptedException {
        Deadline deadline = scheduler.deadline(wait);
        return drain(wait) && sync(deadline);
    }

    boolean sync(Deadline deadline) throws IOException, InterruptedException {
        boolean synced = true;
        for (ChannelWriter outlet : outlets) {
            synced &= outlet.queue().sync(deadline.left()) || outlet.isOptional();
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

    /** Polls the reader, and tells the channels what it said about its upstream. */
    boolean poll(SourceReader reader) throws IOException, InterruptedException {
        unread.clear();
        caughtUp = false;
        long began = clock().millis();
        boolean busy = reader.poll();
        Set<String> streams = Set.copyOf(unread);
        for (ChannelWriter outlet : outlets) {
            outlet.backlog().unread(key, streams);
            if (caughtUp && !outlet.hasPending()) {
                outlet.backlog().caughtUp(key, began);
            }
        }
        return busy;
    }

    @Override
    public long safeOffset(String stream) {
        return deciding.stream()
                .mapToLong(queue -> queue.positions().safeOffset(key, stream))
                .min()
                .orElseThrow();
    }

    @Override
    public boolean awaitSafe(Map<String, Long> offsets, Duration wait) throws IOException, InterruptedException {
        Deadline deadline = scheduler.deadline(wait);
        boolean safe = flush(wait);
        outlets.forEach(outlet -> outlet.waitingSources().incrementAndGet());
        try {
            while (safe && !offsets.entrySet().stream().allMatch(end -> safeOffset(end.getKey()) >= end.getValue())) {
                scheduler.sleep(SAFE_POLL);
                safe = !deadline.hasPassed();
            }
        } finally {
            outlets.forEach(outlet -> outlet.waitingSources().decrementAndGet());
        }
        return safe;
    }
}
