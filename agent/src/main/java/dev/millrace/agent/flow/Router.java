package dev.millrace.agent.flow;

import dev.millrace.agent.selector.Routing;
import dev.millrace.api.Batch;
import dev.millrace.api.Context;
import dev.millrace.api.Counter;
import dev.millrace.api.HeaderValues;
import dev.millrace.api.Interceptor;
import dev.millrace.api.MemoryBudget;
import dev.millrace.api.Metric;
import dev.millrace.api.Scheduler;
import java.io.IOException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.LongStream;

/**
 * Passes one source's batches through its interceptors and its selector, and counts the events that go no further. It is
 * also their context, so that it can tell their dead letters from the events that they drop. Not thread-safe.
 */
final class Router implements Context {
    /** Numbers the events while the selector has them. The shares may overlap, so their sizes do not tell what is left out. */
    private static final String INDEX = Batch.INTERNAL + "index";

    private final ComponentContext source;
    private final Interceptor interceptors;
    private final Routing routing;
    private long[] indexes = new long[0];

    /** The dead letters that the interceptors and the selector have made of the present batch. */
    private int rejected;

    /**
     * Where the events of a batch go.
     *
     * @param shares the share of each route
     * @param events how many events are in at least one share
     */
    record Routed(List<Batch> shares, int events) {}

    Router(ComponentContext source, Interceptor interceptors, Routing routing) {
        this.source = source;
        this.interceptors = interceptors;
        this.routing = routing;
    }

    Routed route(Batch batch) throws IOException {
        rejected = 0;
        Batch kept = interceptors.intercept(batch, this);
        int filtered = batch.size() - rejected - kept.size();
        source.telemetry.offerToTaps(kept);
        Routed routed = split(kept);
        // The source has counted each dead letter as received already.
        int received = batch.size() - rejected;
        counter(RuntimeMetrics.RECEIVED).inc(Math.max(0, received));
        counter(filtered < 0 ? RuntimeMetrics.ADDED : RuntimeMetrics.FILTERED).inc(Math.abs(filtered));
        counter(RuntimeMetrics.UNROUTED).inc(Math.max(0, received - filtered - routed.events()));
        return routed;
    }

    private Routed split(Batch batch) throws IOException {
        if (routing.routes().size() == 1 || batch.size() == 0) {
            List<Batch> shares = routing.splitter().split(batch, this);
            return new Routed(shares, shares.stream().mapToInt(Batch::size).sum());
        }
        if (indexes.length < batch.size()) {
            indexes = LongStream.range(0, 2L * batch.size()).toArray();
        }
        Batch numbered = batch.withHeader(INDEX, HeaderValues.ofNumbers(indexes));
        List<Batch> shares = new ArrayList<>();
        BitSet routed = new BitSet(batch.size());
        for (Batch share : routing.splitter().split(numbered, this)) {
            if (share.equals(numbered)) {
                routed.set(0, batch.size());
                shares.add(batch);
            } else {
                mark(share, routed);
                shares.add(withoutIndex(share));
            }
        }
        return new Routed(shares, routed.cardinality());
    }

    private static void mark(Batch share, BitSet routed) {
        HeaderValues index = share.header(INDEX);
        for (int event = 0; event < share.size() && index.has(event); event++) {
            routed.set((int) index.number(event));
        }
    }

    private static Batch withoutIndex(Batch events) {
        return events.withHeader(INDEX, HeaderValues.ABSENT);
    }

    @Override
    public void deadLetter(Batch events, String reason) throws IOException {
        source.deadLetter(withoutIndex(events), reason);
        rejected += events.size();
    }

    @Override
    public String name() {
        return source.name();
    }

    @Override
    public String agentId() {
        return source.agentId();
    }

    @Override
    public Clock clock() {
        return source.clock();
    }

    @Override
    public Scheduler scheduler() {
        return source.scheduler();
    }

    @Override
    public MemoryBudget.Account memory() {
        return source.memory();
    }

    @Override
    public Counter counter(Metric metric) {
        return source.counter(metric);
    }

    @Override
    public void trouble(String reason) {
        source.trouble(reason);
    }

    @Override
    public void alive() {
        source.alive();
    }
}
