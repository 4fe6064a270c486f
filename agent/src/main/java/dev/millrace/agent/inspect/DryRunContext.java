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

/** The context of components that are only being previewed. It collects what they give, and never reports it as safe. */
public final class DryRunContext implements SourceContext {
    private static final Duration FIRST_EVENT_TIMEOUT = Duration.ofSeconds(10);

    /** Once some events have come, a pause this long ends the sample. */
    private static final Duration NEXT_EVENT_TIMEOUT = Duration.ofSeconds(1);

    private static final Duration POLL_INTERVAL = Duration.ofMillis(10);

    private final List<Batch> sample = new ArrayList<>();
    private final List<String> deadLetters = new ArrayList<>();
    private int missing;

    /** Reads up to that many of a source's events, without anything being committed, renamed or acknowledged. */
    public List<Batch> sample(Topology.SourceNode node, int wanted) throws IOException, InterruptedException {
        sample.clear();
        missing = wanted;
        String refusal = "the " + node.type() + " source " + node.name()
                + " cannot be sampled without taking events from its senders; give some lines with --lines FILE";
        try (SourceReader reader =
                node.source().openToSample(this, wanted).orElseThrow(() -> new IOException(refusal))) {
            for (Deadline end = Deadline.in(FIRST_EVENT_TIMEOUT); missing > 0 && !end.hasPassed(); ) {
                int before = missing;
                if (!reader.poll()) {
                    scheduler().sleep(POLL_INTERVAL);
                }
                end = missing < before ? Deadline.in(NEXT_EVENT_TIMEOUT) : end;
            }
        }
        return List.copyOf(sample);
    }

    /** Returns the reason for each event that would have become a dead letter since the last call. */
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
        int events = Math.min(missing, batch.size());
        if (events > 0) {
            sample.add(batch.slice(0, events));
            missing -= events;
        }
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
