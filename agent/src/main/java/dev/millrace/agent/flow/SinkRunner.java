package dev.millrace.agent.flow;

import dev.millrace.agent.config.Topology;
import dev.millrace.agent.group.Arbiter;
import dev.millrace.agent.state.StateFolder;
import dev.millrace.api.Batch;
import dev.millrace.api.Counter;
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
 * Runs one sink's transactions: take and write, prepare, commit, publish. After a failure what was taken goes back to
 * the channel, and the sink is opened anew, which recovers its output to the last commit.
 */
public final class SinkRunner extends Runner {
    /** The number of syncs sets the speed, so a busy sink commits only this often, or after this many bytes. */
    private static final Duration MAX_COMMIT_DELAY = Duration.ofMillis(200);

    private static final long MAX_COMMIT_BYTES = 16 << 20;

    /** A sink commits sooner once its channel has been dry for a moment; after a trickle, not sooner than this. */
    private static final Duration DRY = Duration.ofMillis(5);

    private static final Duration TRICKLE_DELAY = Duration.ofMillis(50);
    private static final long TRICKLE_BYTES = 64 << 10;
    private static final Duration IDLE = Duration.ofMillis(200);
    private static final int MAX_TAKE = 1 << 16;

    private final Topology.SinkNode node;
    private final OpenChannel channel;
    private final Arbiter arbiter;
    private final SinkTransaction transaction;
    private final Scope context;
    private final Retries retries;
    private final Signal draining = new Signal(scheduler);
    private volatile Deadline drainUntil = scheduler.deadline(Duration.ZERO);
    private int takeSize;

    /** Events were offered and none committed since. An empty channel then proves nothing: another sink may have emptied it. */
    private boolean unproven;

    /** After a failure commits start small, so that a sink that cannot undo its writes repeats few of them. */
    private int groupSize = Integer.MAX_VALUE;

    public SinkRunner(Environment environment, Topology.SinkNode node, OpenChannel channel, Arbiter arbiter) {
        super(environment.scheduler(), "sink", node.name());
        this.arbiter = arbiter;
        this.node = node;
        this.channel = channel;
        transaction = channel.queue().transaction(node.key());
        context = new Scope(environment);
        retries = new Retries("Sink " + node.name(), context.vitals(), scheduler);
        takeSize = Math.min(MAX_TAKE, node.sink().batchSize());
    }

    /** No more events will be put: deliver what would not survive the stop, until the deadline, then finish. */
    public void drain(Deadline until) {
        drainUntil = until;
        draining.raise();
    }

    @Override
    void run() throws InterruptedException {
        while (true) {
            context.vitals().beat();
            boolean lastAttempt = draining.isRaised();
            try (SinkWriter writer = node.sink().open(context)) {
                deliver(writer);
                return;
            } catch (IOException | RuntimeException | LinkageError e) {
                transaction.rollback();
                arbiter.failed(node.name());
                groupSize = node.sink().defersCommits() ? groupSize : 1;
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
        long uncommitted = 0;
        while (!isDone()) {
            long events = writeGroup(writer);
            uncommitted += events;
            if (writer.wantsCommit() || (uncommitted > 0 && !mayDefer(events))) {
                commit(writer, uncommitted);
                uncommitted = 0;
            } else if (!unproven && channel.queue().size() == 0) {
                retries.succeeded();
            }
        }
        writer.finish();
        while (uncommitted > 0 || writer.wantsCommit()) {
            commit(writer, uncommitted);
            uncommitted = 0;
        }
    }

    private boolean mayDefer(long justWritten) {
        boolean awaited = draining.isRaised() || channel.waitingSources().get() > 0;
        return node.sink().defersCommits() && !transaction.needsCommit() && !(awaited && justWritten == 0);
    }

    private boolean isDone() {
        return draining.isRaised()
                && (channel.queue().isDurable() || channel.queue().size() == 0 || drainUntil.hasPassed());
    }

    private boolean isOutOfTime() {
        return draining.isRaised() && drainUntil.hasPassed();
    }

    /** Writes the batches of one commit, and says how many events they hold. */
    private long writeGroup(SinkWriter writer) throws IOException, InterruptedException {
        Batch batch = take(groupSize, IDLE);
        Deadline latest = scheduler.deadline(MAX_COMMIT_DELAY);
        Deadline earliest = scheduler.deadline(TRICKLE_DELAY);
        long events = 0;
        long bytes = 0;
        while (batch != null) {
            try {
                write(writer, batch);
            } catch (SinkWriter.PartlyWritten e) {
                long accepted = events + batch.size() - transaction.requeue(batch.size() - e.events());
                if (accepted > 0) {
                    commit(writer, accepted);
                }
                throw e;
            }
            events += batch.size();
            bytes += batch.bytes();
            if (latest.hasPassed() || bytes >= MAX_COMMIT_BYTES || events >= groupSize) {
                break;
            }
            batch = take(groupSize - events, bytes < TRICKLE_BYTES ? DRY.plus(earliest.left()) : DRY);
        }
        return events;
    }

    private @Nullable Batch take(long max, Duration wait) throws IOException, InterruptedException {
        context.vitals().beat();
        Deadline deadline = scheduler.deadline(wait);
        int turn = arbiter.await(node.name(), wait);
        Batch batch =
                turn == 0 ? null : transaction.take((int) Math.min(max, Math.min(turn, takeSize)), deadline.left());
        if (batch != null) {
            arbiter.took(node.name(), batch.size());
        }
        return batch;
    }

    /** Takes grow while writes are quick and shrink when they are slow, as with tiny files, so commits stay on time. */
    private void write(SinkWriter writer, Batch batch) throws IOException, InterruptedException {
        unproven = true;
        context.attempted.inc(batch.size());
        channel.offered().inc(batch.size());
        context.vitals().passes(batch);
        Deadline quick = scheduler.deadline(MAX_COMMIT_DELAY.dividedBy(2));
        writer.write(batch);
        if (quick.hasPassed()) {
            takeSize = Math.max(1, batch.size() / 2);
        } else if (batch.size() == takeSize) {
            takeSize = Math.min(MAX_TAKE, takeSize * 2);
        }
    }

    private void commit(SinkWriter writer, long events) throws IOException, InterruptedException {
        Progress progress = writer.prepare();
        store(() -> transaction.commit(progress), progress);
        context.delivered.inc(events);
        channel.taken().inc(events);
        writer.publish();
        if (events > 0) {
            unproven = false;
            context.counter(RuntimeMetrics.COMMITS).inc();
            retries.succeeded();
            arbiter.succeeded(node.name());
            groupSize = (int) Math.min(Integer.MAX_VALUE, 2L * groupSize);
        }
    }

    /** A write to the channel that failed may still have happened, so the only safe step is to repeat it. */
    private void store(ChannelWrite write, Progress progress) throws IOException, InterruptedException {
        while (true) {
            try {
                write.run();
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

    private interface ChannelWrite {
        void run() throws IOException, InterruptedException;
    }

    private final class Scope extends ComponentContext implements SinkContext {
        private final Counter attempted = counter(RuntimeMetrics.DRAIN_ATTEMPTED);
        private final Counter delivered = counter(RuntimeMetrics.DRAINED);
        private Progress progress = channel.queue().progress().all().getOrDefault(node.key(), Progress.NONE);

        Scope(Environment environment) {
            super(environment, "sink", node.name());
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
            return channel.backlog().backlog();
        }

        @Override
        public void record(Progress next) throws IOException {
            try {
                if (!next.equals(progress)) {
                    store(() -> channel.queue().progress().store(node.key(), next), next);
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new InterruptedIOException("interrupted while storing progress");
            }
        }
    }
}
