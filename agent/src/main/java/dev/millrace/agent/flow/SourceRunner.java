package dev.millrace.agent.flow;

import dev.millrace.agent.config.Topology;
import dev.millrace.agent.takeover.SourceHandover;
import dev.millrace.api.Deadline;
import dev.millrace.api.Failures;
import dev.millrace.api.Interceptor;
import dev.millrace.api.Metric;
import dev.millrace.api.source.DuplicateAgentException;
import dev.millrace.api.source.SourceReader;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Runs one source: polls it while its channels have room, and reopens it after a failure. */
public final class SourceRunner extends Runner {
    /** While a source cannot be polled, {@link SourceReader#hold} is called this often to keep its connections alive. */
    private static final Duration HOLD_INTERVAL = Duration.ofMillis(100);

    private static final long MAX_IDLE_MILLIS = 400;
    private static final Duration SYNC_INTERVAL = Duration.ofMillis(200);

    /** A source that has run this long without failing counts as working again. */
    private static final Duration RECOVERY_TIME = Duration.ofSeconds(10);

    /** Two agents with one identity displace each other repeatedly. One displacement in this time is tolerated. */
    private static final Duration DUPLICATE_WINDOW = Duration.ofMinutes(5);

    private final Topology.SourceNode node;
    private final FanOut output;
    private final Retries retries;
    private final Signal stopping = new Signal(scheduler);
    private final Signal stopped = new Signal(scheduler);
    private final Signal released = new Signal(scheduler);

    /**
     * Registers a source with its channels, without starting it.
     *
     * @param all every open channel, including those that the source may have fed before a config edit
     */
    public SourceRunner(
            Environment environment,
            Topology.SourceNode node,
            Map<String, OpenChannel> channels,
            List<OpenChannel> all,
            Optional<SourceHandover> handover)
            throws IOException, InterruptedException {
        super(environment.scheduler(), "source", node.name());
        this.node = node;
        output = new FanOut(
                environment, node.id(), node.name(), node::intercept, node.routing(), channels, stopping, handover);
        if (node.storesStreamsFirst()) {
            output.storeStreamsFirst();
        }
        retries = new Retries("Source " + node.name(), output.telemetry);
        output.register(all.stream().map(OpenChannel::queue).toList());
    }

    public void stopIntake() {
        stopping.raise();
    }

    /** Waits until the source has put its last event. */
    public void awaitIntakeStopped(Deadline deadline) throws InterruptedException {
        stopped.await(deadline.left());
    }

    /** Lets the source acknowledge what the sinks have committed by now, and end. */
    public void release() {
        released.raise();
    }

    @Override
    void run() throws InterruptedException {
        try {
            readUntilStopped();
        } finally {
            output.ignoreCapacity();
            stopped.raise();
        }
        try {
            for (Interceptor interceptor : node.interceptors()) {
                interceptor.close();
            }
        } catch (IOException | RuntimeException e) {
            retries.failed(e);
        }
    }

    private void readUntilStopped() throws InterruptedException {
        Deadline duplicateSuspected = scheduler.deadline(Duration.ZERO);
        while (!stopping.isRaised()) {
            output.alive();
            // A new reader resumes from the channels' positions, so all that the last one put must be in them.
            if (output.drain(HOLD_INTERVAL)) {
                try (SourceReader reader = node.source().open(output)) {
                    read(reader);
                    shutDown(reader);
                } catch (IOException | RuntimeException | LinkageError e) {
                    if (e instanceof DuplicateAgentException) {
                        if (!duplicateSuspected.hasPassed()) {
                            throw new Runner.Fatal(Failures.describe(e));
                        }
                        duplicateSuspected = scheduler.deadline(DUPLICATE_WINDOW);
                    }
                    output.counter(Metric.READ_FAILURES).inc();
                    stopping.await(retries.failed(e));
                }
            }
        }
    }

    private void read(SourceReader reader) throws IOException, InterruptedException {
        Deadline recovered = scheduler.deadline(RECOVERY_TIME);
        Deadline nextSync = scheduler.deadline(Duration.ZERO);
        long idleMillis = 1;
        while (!stopping.isRaised()) {
            output.alive();
            if (!output.drain(HOLD_INTERVAL)) {
                reader.hold();
            } else if (output.poll(reader)) {
                idleMillis = 1;
            } else {
                output.drain(Duration.ZERO);
                stopping.await(Duration.ofMillis(idleMillis));
                idleMillis = Math.min(2 * idleMillis, MAX_IDLE_MILLIS);
            }
            if (nextSync.hasPassed()) {
                // No sink's commit stores a position that moved without an event, as when all were filtered out.
                output.sync(scheduler.deadline(Duration.ZERO));
                nextSync = scheduler.deadline(SYNC_INTERVAL);
            }
            if (recovered.hasPassed()) {
                retries.succeeded();
                retries.logRecovery();
            }
        }
    }

    private void shutDown(SourceReader reader) throws IOException, InterruptedException {
        output.ignoreCapacity();
        reader.stop();
        output.flush(HOLD_INTERVAL);
        stopped.raise();
        while (!released.await(HOLD_INTERVAL)) {
            reader.hold();
        }
    }
}
