package dev.millrace.agent.flow;

import dev.millrace.agent.config.Topology;
import dev.millrace.api.Deadline;
import dev.millrace.api.Failures;
import dev.millrace.api.channel.EventQueue;
import dev.millrace.api.source.DuplicateAgentException;
import dev.millrace.api.source.Source;
import dev.millrace.api.source.SourceReader;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** Runs one source: polls it while its channels have room, and opens it anew after a failure. */
public final class SourceRunner extends Runner {
    private static final Duration HOLD = Duration.ofMillis(100);
    private static final Duration MIN_REST = Duration.ofMillis(1);
    private static final Duration MAX_REST = Duration.ofMillis(400);
    private static final Duration SYNC_INTERVAL = Duration.ofMillis(200);

    /** A source that has run this long without failing counts as working again. */
    private static final Duration PROBATION = Duration.ofSeconds(10);

    /** Two agents with one identity displace each other again and again. Once may be a mistake of the server's. */
    private static final Duration DUPLICATE_WINDOW = Duration.ofMinutes(5);

    private final Source source;
    private final FanOut output;
    private final Retries retries;
    private final Signal stopping = new Signal(scheduler);
    private final Signal stopped = new Signal(scheduler);
    private final Signal released = new Signal(scheduler);

    public SourceRunner(Environment environment, Topology.SourceNode node, Map<String, OpenChannel> channels) {
        super(environment.scheduler(), "source", node.name());
        source = node.source();
        output = new FanOut(environment, node.name(), node.name(), node.interceptors(), node.routing(), channels);
        retries = new Retries("Source " + node.name(), output.vitals(), scheduler);
    }

    /** Must come before the start. The others are channels that the source may have fed before a config edit. */
    public void adoptChannels(List<EventQueue> others) throws IOException, InterruptedException {
        output.adoptChannels(others);
    }

    public void stopIntake() {
        output.stopWaiting();
        stopping.raise();
    }

    /** Waits until the source has put its last event. */
    public void awaitIntakeStopped(Deadline deadline) throws InterruptedException {
        stopped.await(deadline.left());
    }

    /** The sinks have done what they can: the source may release what is safe, and end. */
    public void release() {
        released.raise();
    }

    @Override
    void run() throws InterruptedException {
        try {
            readUntilStopped();
        } finally {
            output.force();
            stopped.raise();
        }
        try {
            output.closeInterceptors();
        } catch (IOException | RuntimeException e) {
            retries.failed(e);
        }
    }

    private void readUntilStopped() throws InterruptedException {
        Deadline duplicateSuspected = scheduler.deadline(Duration.ZERO);
        while (!stopping.isRaised()) {
            output.vitals().beat();
            // A new reader resumes from the channels' positions, so all that the last one put must be in them.
            if (output.drain(HOLD)) {
                try (SourceReader reader = source.open(output)) {
                    read(reader);
                    windDown(reader);
                } catch (IOException | RuntimeException | LinkageError e) {
                    if (e instanceof DuplicateAgentException) {
                        if (!duplicateSuspected.hasPassed()) {
                            throw new Runner.Fatal(Failures.describe(e));
                        }
                        duplicateSuspected = scheduler.deadline(DUPLICATE_WINDOW);
                    }
                    output.counter(RuntimeMetrics.READ_FAILURES).inc();
                    stopping.await(retries.failed(e));
                }
            }
        }
    }

    private void read(SourceReader reader) throws IOException, InterruptedException {
        Deadline probation = scheduler.deadline(PROBATION);
        Deadline nextSync = scheduler.deadline(Duration.ZERO);
        Duration rest = MIN_REST;
        while (!stopping.isRaised()) {
            output.vitals().beat();
            if (!output.drain(HOLD)) {
                reader.hold();
            } else if (output.poll(reader)) {
                rest = MIN_REST;
            } else {
                output.drain(Duration.ZERO);
                stopping.await(rest);
                rest = Collections.min(List.of(rest.multipliedBy(2), MAX_REST));
            }
            if (nextSync.hasPassed()) {
                // Positions that moved without any event are stored by no sink's commit.
                output.sync(scheduler.deadline(Duration.ZERO));
                nextSync = scheduler.deadline(SYNC_INTERVAL);
            }
            if (probation.hasPassed()) {
                retries.succeeded();
            }
        }
    }

    private void windDown(SourceReader reader) throws IOException, InterruptedException {
        output.force();
        reader.stop();
        output.flush(HOLD);
        stopped.raise();
        while (!released.await(HOLD)) {
            reader.hold();
        }
    }
}
