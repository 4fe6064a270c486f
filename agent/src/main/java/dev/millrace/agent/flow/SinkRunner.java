package dev.millrace.agent.flow;

import dev.millrace.agent.config.Topology;
import dev.millrace.agent.group.Arbiter;
import dev.millrace.agent.state.StateFolder;
import dev.millrace.api.Batch;
import dev.millrace.api.Deadline;
import dev.millrace.api.channel.SinkTransaction;
import dev.millrace.api.sink.Backlog;
import dev.millrace.api.sink.Progress;
import dev.millrace.api.sink.SinkContext;
import dev.millrace.api.sink.SinkWriter;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Runs one sink's transactions: take and write, prepare, commit, publish. After a failure the taken events go back to
 * the channel and the sink is reopened, which recovers its output to the last commit.
 */
public final class SinkRunner extends Runner {
    private final Topology.SinkNode node;
    private final OpenChannel channel;
    private final Arbiter arbiter;
    private final SinkTransaction transaction;
    private final CommitPolicy policy;
    private final RunnerContext context;
    private final Retries retries;
    private final Signal draining = new Signal(scheduler);
    private volatile Deadline drainUntil = scheduler.deadline(Duration.ZERO);

    /**
     * Whether the sink was given events and has committed none since. An empty channel then does not show that the sink
     * works, because another sink may have emptied it.
     */
    private boolean unproven;

    public SinkRunner(Environment environment, Topology.SinkNode node, OpenChannel channel, Arbiter arbiter) {
        super(environment.scheduler(), "sink", node.name());
        this.node = node;
        this.channel = channel;
        this.arbiter = arbiter;
        transaction = channel.queue().transaction(node.key());
        policy = new CommitPolicy(
                scheduler::nanoTime, node.sink().batchSize(), node.sink().defersCommits());
        context = new RunnerContext(environment);
        retries = new Retries("Sink " + node.name(), context.telemetry);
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
        while (true) {
            context.alive();
            boolean lastAttempt = draining.isRaised();
            try (SinkWriter writer = node.sink().open(context)) {
                deliver(writer);
                return;
            } catch (IOException | RuntimeException | LinkageError e) {
                transaction.rollback();
                policy.rolledBack();
                arbiter.failed(node.name());
                context.counter(RuntimeMetrics.WRITE_FAILURES).inc();
                Duration pause = retries.failed(e);
                if (lastAttempt || isOutOfTime()) {
                    return;
                }
                draining.await(pause);
            }
        }
    }

    private void deliver(SinkWriter writer) throws IOException, InterruptedException {
        while (!isDrained() && !isOutOfTime()) {
            policy.beginGroup();
            for (Batch batch; (batch = take()) != null; ) {
                write(writer, batch);
                // A sink that defers commits holds its rows in memory, so it gets no more once it has enough.
                if (node.sink().defersCommits() && writer.wantsCommit()) {
                    break;
                }
            }
            boolean awaited = draining.isRaised() || channel.waitingSources.get() > 0;
            if (writer.wantsCommit() || policy.shouldCommit(transaction.needsCommit(), awaited)) {
                commit(writer, policy.uncommitted());
            } else if (!unproven && channel.queue().size() == 0) {
                retries.succeeded();
            }
        }
        writer.finish();
        while (policy.uncommitted() > 0 || writer.wantsCommit()) {
            commit(writer, policy.uncommitted());
        }
    }

    private boolean isDrained() {
        return draining.isRaised()
                && (channel.queue().isDurable() || channel.queue().size() == 0);
    }

    private boolean isOutOfTime() {
        return draining.isRaised() && drainUntil.hasPassed();
    }

    /** Returns the next batch of the group, or null if the group has ended. */
    private @Nullable Batch take() throws IOException, InterruptedException {
        context.alive();
        int wanted = policy.nextTake();
        Deadline deadline = scheduler.deadline(policy.nextWait());
        int allowed = wanted == 0 ? 0 : Math.min(wanted, arbiter.await(node.name(), deadline.left()));
        return allowed == 0 ? null : transaction.take(allowed, deadline.left());
    }

    private void write(SinkWriter writer, Batch batch) throws IOException, InterruptedException {
        arbiter.took(node.name(), batch.size());
        unproven = true;
        context.counter(RuntimeMetrics.DRAIN_ATTEMPTED).inc(batch.size());
        channel.counter(RuntimeMetrics.TAKE_ATTEMPTED).inc(batch.size());
        context.telemetry.offerToTaps(batch);
        policy.beforeWrite();
        try {
            writer.write(batch);
        } catch (SinkWriter.PartlyWritten e) {
            // The destination has some of the events for good, so those are committed instead of being sent again.
            long accepted = policy.uncommitted() + batch.size() - transaction.requeue(batch.size() - e.events());
            if (accepted > 0) {
                commit(writer, accepted);
            }
            throw e;
        }
        policy.afterWrite(batch.size(), batch.bytes());
    }

    private void commit(SinkWriter writer, long events) throws IOException, InterruptedException {
        store(writer.prepare(), transaction::commit);
        context.counter(RuntimeMetrics.DRAINED).inc(events);
        channel.counter(RuntimeMetrics.TAKEN).inc(events);
        writer.publish();
        policy.committed(events);
        if (events > 0) {
            unproven = false;
            context.counter(RuntimeMetrics.COMMITS).inc();
            retries.succeeded();
            arbiter.succeeded(node.name());
        }
    }

    /** Repeats a write to the channel until it succeeds. One that failed may have taken effect, so it cannot be undone. */
    private void store(Progress progress, ProgressWrite write) throws IOException, InterruptedException {
        while (true) {
            try {
                write.store(progress);
                context.progress = progress;
                return;
            } catch (IOException e) {
                if (isOutOfTime()) {
                    throw e;
                }
                context.counter(RuntimeMetrics.COMMIT_FAILURES).inc();
                scheduler.sleep(retries.failed(e));
            }
        }
    }

    private interface ProgressWrite {
        void store(Progress progress) throws IOException, InterruptedException;
    }

    private final class RunnerContext extends ComponentContext implements SinkContext {
        private Progress progress = channel.queue().progress().all().getOrDefault(node.key(), Progress.NONE);

        RunnerContext(Environment environment) {
            super(environment, node.id());
        }

        @Override
        public String owner() {
            return agentId() + "-" + StateFolder.digest(channel.folder() + " " + node.key());
        }

        @Override
        public Progress progress() {
            return progress;
        }

        @Override
        public Backlog backlog() {
            return channel.backlog.backlog();
        }

        @Override
        public void record(Progress next) throws IOException {
            try {
                if (!next.equals(progress)) {
                    store(next, stored -> channel.queue().progress().store(node.key(), stored));
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new InterruptedIOException("interrupted while storing progress");
            }
        }
    }
}
