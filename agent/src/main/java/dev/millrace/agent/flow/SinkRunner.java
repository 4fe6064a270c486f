package dev.millrace.agent.flow;

import dev.millrace.agent.config.Topology;
import dev.millrace.agent.group.Arbiter;
import dev.millrace.agent.takeover.SinkGate;
import dev.millrace.agent.takeover.Takeovers;
import dev.millrace.api.Batch;
import dev.millrace.api.Deadline;
import dev.millrace.api.channel.SinkTransaction;
import dev.millrace.api.sink.SinkWriter;
import dev.millrace.api.takeover.FencedException;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs one sink's transactions: take and write, prepare, commit, publish. After a failure the taken events go back to
 * the channel and the sink is reopened, which recovers its output to the last commit.
 */
public final class SinkRunner extends Runner {
    /** How often a sink asks its gate again for events that may not pass yet. */
    private static final Duration GATE_POLL = Duration.ofMillis(20);

    /** A sink that has waited this long at its gate counts as stuck. */
    private static final Duration GATE_PATIENCE = Duration.ofSeconds(15);

    /** How often an idle sink brings its commit records up to date. */
    private static final Duration RECORD_INTERVAL = Duration.ofSeconds(2);

    private static final Logger LOG = LoggerFactory.getLogger(SinkRunner.class);

    private final Topology.SinkNode node;
    private final OpenChannel channel;
    private final Arbiter arbiter;
    private final CommitPolicy policy;
    private final SinkCommitter context;
    private final SinkTransaction transaction;
    private final SinkGate gate;
    private final boolean spills;

    private final SinkRecovery recovery;

    private final Signal draining = new Signal(scheduler);
    private volatile Deadline drainUntil = scheduler.deadline(Duration.ZERO);
    private Deadline nextRecord = scheduler.deadline(RECORD_INTERVAL);

    /** Set while the gate holds events back. */
    private @Nullable Deadline stuckAt;

    /** The events in the transaction that the gate did not let through. */
    private long skipped;

    public SinkRunner(
            Environment environment,
            Topology flow,
            Topology.SinkNode node,
            OpenChannel channel,
            Arbiter arbiter,
            Takeovers takeovers) {
        super(environment.scheduler(), "sink", node.name());
        this.node = node;
        this.channel = channel;
        this.arbiter = arbiter;
        policy = new CommitPolicy(
                scheduler::nanoTime, node.sink().batchSize(), node.sink().defersCommits());
        context = new SinkCommitter(environment, flow, node, channel, takeovers, this::isOutOfTime);
        transaction = context.transaction;
        gate = context.gate;
        recovery = new SinkRecovery(Optional.of(new RecoveryProbe(node.name(), node.sink(), scheduler))
                .filter(any -> flow.sinksOf(node.channel()).size() > 1));
        context.telemetry.gauge(RuntimeMetrics.UNCOMMITTED, recovery::uncommitted);
        channel.roomMadeBySinks.put(node.name(), recovery::roomMade);
        if (arbiter.hasStandbys()) {
            context.telemetry.gauge(RuntimeMetrics.STANDBY, () -> arbiter.isStandby(node.name()) ? 1 : 0);
        }
        // A stop leaves spilled events for their source to read again, which no source does for an optional channel.
        spills = node.sink().defersCommits()
                && (channel.queue().isDurable()
                        || flow.sourcesOf(node.channel()).stream()
                                .flatMap(source -> source.routing().routes().stream())
                                .noneMatch(route ->
                                        route.optional() && route.channel().equals(node.channel())));
    }

    /** Asks the sink to end. Until the deadline it first delivers the events of a channel that is not durable. */
    public void drain(Deadline until) {
        drainUntil = until;
        draining.raise();
    }

    @Override
    String resource() {
        return node.key();
    }

    @Override
    void run() throws InterruptedException {
        try {
            for (boolean ended = false; !ended; ) {
                ended = attempt();
            }
        } finally {
            gate.close();
        }
    }

    /** Runs one writer, and returns whether the sink has ended. */
    private boolean attempt() throws InterruptedException {
        context.alive();
        boolean lastAttempt = draining.isRaised();
        long committed = context.committedEvents();
        prefetch();
        try (SinkWriter writer = node.sink().open(context)) {
            context.resolve(false);
            // The opening may have found that the failed commit took effect, which leaves no event to try again.
            if (context.committedEvents() > committed) {
                recovery.committed();
            }
            gate.opened(writer.records());
            deliver(writer);
            return true;
        } catch (FencedException e) {
            rollback();
            LOG.info("Sink {} starts over: {}", node.name(), e.getMessage());
            draining.await(GATE_POLL);
            return isOutOfTime();
        } catch (IOException | RuntimeException | LinkageError e) {
            recovery.failed();
            rollback();
            arbiter.failed(node.name());
            context.counter(RuntimeMetrics.WRITE_FAILURES).inc();
            if (RuntimeMetrics.isConnectionFailure(e)) {
                context.counter(RuntimeMetrics.CONNECTION_FAILURES).inc();
            }
            Duration pause = context.retries.failed(e);
            if (lastAttempt || isOutOfTime()) {
                return true;
            }
            recovery.retrying();
            draining.await(pause);
            return false;
        }
    }

    private void prefetch() throws InterruptedException {
        try {
            transaction.prefetch();
        } catch (IOException | RuntimeException e) {
            LOG.debug("Sink {} cannot read ahead, which its next take will report", node.name(), e);
        }
    }

    private void rollback() {
        if (recovery.uncommitted() > 0) {
            context.counter(RuntimeMetrics.ROLLBACKS).inc();
        }
        recovery.transactionEnded();
        context.rollback();
        policy.rolledBack();
        skipped = 0;
    }

    private void deliver(SinkWriter writer) throws IOException, InterruptedException {
        while (!isDrained() && !isOutOfTime()) {
            if (gate.needsTakeover()) {
                if (policy.uncommitted() > 0) {
                    commit(writer, policy.uncommitted());
                }
                gate.takeOver();
            }
            writeGroup(writer);
            writer.catchUp();
            boolean awaited = draining.isRaised() || channel.waitingSources.get() > 0 || stuckAt != null;
            if (writer.wantsCommit()
                    || policy.shouldCommit(transaction.needsCommit(), awaited)
                    || (context.retries.isFailing() && recovery.isRetryComplete(policy.isGroupEmpty()))
                    || recordsNeedCommit()) {
                commit(writer, policy.uncommitted());
            } else if (context.retries.isFailing()
                    && recovery.isMended(channel.queue().size() == 0 || arbiter.isStandby(node.name()))) {
                succeeded();
            }
            context.retries.logRecovery();
        }
        writer.finish();
        while (policy.uncommitted() > 0 || writer.wantsCommit() || gate.hasUnrecorded()) {
            commit(writer, policy.uncommitted());
        }
    }

    private void succeeded() {
        recovery.succeeded();
        context.retries.succeeded();
        arbiter.succeeded(node.name());
    }

    /** Skipped events are committed at once unless that would end a file, since the group's offset waits for them. */
    private boolean recordsNeedCommit() {
        if (gate.needsCommit() || (skipped > 0 && skipped == policy.uncommitted())) {
            return true;
        }
        if (policy.uncommitted() > 0 || !nextRecord.hasPassed()) {
            return false;
        }
        nextRecord = scheduler.deadline(RECORD_INTERVAL);
        return gate.hasUnrecorded();
    }

    private boolean isDrained() {
        return draining.isRaised()
                && (channel.queue().isDurable() || channel.queue().size() == 0);
    }

    private boolean isOutOfTime() {
        return draining.isRaised() && drainUntil.hasPassed();
    }

    private void writeGroup(SinkWriter writer) throws IOException, InterruptedException {
        policy.beginGroup();
        for (Batch batch; (batch = take()) != null; ) {
            SinkGate.Verdict verdict = gate.admit(batch);
            if (verdict instanceof SinkGate.Wait wait) {
                transaction.requeue(batch.size());
                waitAtGate(wait.reason());
                return;
            }
            leaveGate();
            policy.beforeWrite();
            if (verdict instanceof SinkGate.Write write) {
                write(writer, keep(batch, write.events()));
            } else if (verdict instanceof SinkGate.Skip skip) {
                Batch dropped = keep(batch, skip.events());
                skipped += dropped.size();
                policy.afterWrite(dropped.size(), dropped.bytes());
            }
            if (spills) {
                transaction.spill();
            }
            // A sink that defers commits gets no more once its files are full.
            if (node.sink().defersCommits() && writer.wantsCommit()) {
                return;
            }
        }
        leaveGate();
    }

    /** Returns the first events of a batch, and puts the others back. */
    private Batch keep(Batch batch, int events) {
        if (events < batch.size()) {
            transaction.requeue(batch.size() - events);
        }
        return batch.slice(0, events);
    }

    private void waitAtGate(String reason) {
        stuckAt = stuckAt != null ? stuckAt : scheduler.deadline(GATE_PATIENCE);
        if (stuckAt.hasPassed()) {
            context.trouble(reason);
        }
        if (!gate.needsTakeover()) {
            scheduler.sleep(GATE_POLL);
        }
    }

    private void leaveGate() {
        if (stuckAt != null && stuckAt.hasPassed()) {
            context.trouble("");
        }
        stuckAt = null;
    }

    /** Returns the next batch of the group, or null if the group has ended. */
    private @Nullable Batch take() throws IOException, InterruptedException {
        context.alive();
        int wanted = policy.nextTake();
        Deadline deadline = scheduler.deadline(policy.nextWait());
        int allowed = wanted == 0 ? 0 : Math.min(wanted, arbiter.await(node.name(), deadline.left()));
        try {
            Batch batch = allowed == 0 ? null : transaction.take(allowed, deadline.left());
            if (batch == null && allowed > 0 && policy.isGroupEmpty()) {
                context.counter(RuntimeMetrics.EMPTY_TAKES).inc();
            }
            return batch;
        } catch (IOException e) {
            channel.counter(RuntimeMetrics.TAKE_ERRORS).inc();
            throw e;
        }
    }

    private void write(SinkWriter writer, Batch batch) throws IOException, InterruptedException {
        arbiter.took(node.name(), batch.size());
        recovery.writing(batch.size());
        context.counter(RuntimeMetrics.DRAIN_ATTEMPTED).inc(batch.size());
        channel.counter(RuntimeMetrics.TAKE_ATTEMPTED).inc(batch.size());
        context.telemetry.offerToTaps(batch);
        try {
            writer.write(batch);
        } catch (SinkWriter.PartlyWritten e) {
            // The destination has some of the events for good, so those are committed instead of being sent again.
            long accepted = policy.uncommitted() + batch.size() - transaction.requeue(batch.size() - e.events());
            if (accepted > 0) {
                commit(writer, accepted);
                recovery.partlyWritten();
            }
            throw e;
        }
        gate.written(batch);
        policy.afterWrite(batch.size(), batch.bytes());
    }

    private void commit(SinkWriter writer, long events) throws IOException, InterruptedException {
        long began = scheduler.nanoTime();
        long written = events - skipped;
        context.commit(writer, events, written);
        recovery.transactionEnded();
        if (written > 0) {
            recovery.committed();
        }
        context.counter(RuntimeMetrics.SKIPPED).inc(skipped);
        skipped = 0;
        writer.publish();
        policy.committed(events);
        if (written > 0) {
            context.countCommit(began, written >= node.sink().batchSize());
            succeeded();
        }
    }
}
