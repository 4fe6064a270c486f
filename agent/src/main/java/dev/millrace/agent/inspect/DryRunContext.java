package dev.millrace.agent.inspect;

import dev.millrace.agent.config.Topology;
import dev.millrace.api.Batch;
import dev.millrace.api.Counter;
import dev.millrace.api.Deadline;
import dev.millrace.api.Metric;
import dev.millrace.api.Position;
import dev.millrace.api.source.SourceContext;
import dev.millrace.api.source.SourceReader;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;

/** The context of components that are only tried out. It keeps what they give, and nothing ever becomes safe. */
public final class DryRunContext implements SourceContext {
    private static final Duration PATIENCE = Duration.ofSeconds(10);
    /** Once some events have come, a pause this long ends the sample. */
    private static final Duration QUIET = Duration.ofSeconds(1);

    private static final Duration REST = Duration.ofMillis(10);

    private final List<Batch> batches = new ArrayList<>();
    private final List<String> deadLetters = new ArrayList<>();
    private int events;

    /** Up to that many of a source's events, without anything being committed, renamed or acknowledged. */
    public List<Batch> sample(Topology.SourceNode node, int wanted) throws IOException, InterruptedException {
        batches.clear();
        events = 0;
        try (SourceReader reader = node.source()
                .openToSample(this, wanted)
                .orElseThrow(
                        () -> new IOException(
                                "the " + node.type() + " source " + node.name()
                                        + " cannot be sampled without taking events from its senders; give some lines with --lines FILE"))) {
            for (Deadline end = Deadline.in(PATIENCE); events < wanted && !end.hasPassed(); ) {
                int before = events;
                if (!reader.poll()) {
                    LockSupport.parkNanos(REST.toNanos());
                }
                end = events > before ? Deadline.in(QUIET) : end;
            }
        }
        List<Batch> sample = new ArrayList<>();
        int left = wanted;
        for (Batch batch : batches) {
            Batch part = batch.slice(0, Math.min(left, batch.size()));
            left -= part.size();
            sample.add(part);
        }
        return sample.stream().filter(batch -> batch.size() > 0).toList();
    }

    /** The reason of each event that would have become a dead letter since the last call. */
    public List<String> takeDeadLetters() {
        List<String> reasons = List.copyOf(deadLetters);
        deadLetters.clear();
        return reasons;
    }

    @Override
    public String name() {
        return "preview";
    }

    @Override
    public String agentId() {
        return name();
    }

    @Override
    public Clock clock() {
        return scheduler().clock();
    }

    @Override
    public Counter counter(Metric metric) {
        return Counter.detached();
    }

    @Override
    public void deadLetter(Batch bad, String reason) {
        deadLetters.addAll(Collections.nCopies(bad.size(), reason));
    }

    @Override
    public List<Position> positions() {
        return List.of();
    }

    @Override
    public void put(Batch batch) {
        batches.add(batch);
        events += batch.size();
    }

    @Override
    public boolean offer(List<Batch> request, Duration waited) {
        return false;
    }

    @Override
    public boolean flush(Duration wait) {
        return false;
    }

    @Override
    public long safeOffset(String stream) {
        return -1;
    }

    @Override
    public boolean awaitSafe(Map<String, Long> offsets, Duration wait) {
        return false;
    }
}
