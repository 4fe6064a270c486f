package dev.millrace.agent.flow;

import dev.millrace.agent.config.Topology;
import dev.millrace.agent.state.StateFolder;
import dev.millrace.agent.takeover.SinkGate;
import dev.millrace.agent.takeover.Takeovers;
import dev.millrace.api.Batch;
import dev.millrace.api.Scheduler;
import dev.millrace.api.Span;
import dev.millrace.api.channel.SinkTransaction;
import dev.millrace.api.config.Secrets;
import dev.millrace.api.sink.Backlog;
import dev.millrace.api.sink.Progress;
import dev.millrace.api.sink.SinkContext;
import dev.millrace.api.sink.SinkWriter;
import dev.millrace.api.takeover.CommitRecords;
import dev.millrace.api.takeover.Delivery;
import dev.millrace.api.takeover.RecordScope;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A sink's context, which commits its transaction. Where the destination decides what was delivered, it keeps the
 * transaction prepared in the channel until the outcome there is known.
 */
final class SinkCommitter extends ComponentContext implements SinkContext {
    private static final Logger LOG = LoggerFactory.getLogger(SinkCommitter.class);

    final SinkTransaction transaction;
    final SinkGate gate;
    final Retries retries;

    private final String key;
    private final OpenChannel channel;
    private final RecordScope scope;
    private final BooleanSupplier outOfTime;
    private Progress progress;
    private @Nullable Progress inDoubt;

    /** The events of the commit that is under way or in doubt. It is 0 for one from before a restart. */
    private long committing;

    /** Those events of the transaction that have become dead letters. */
    private final AtomicLong deadLetters = new AtomicLong();

    private long committedEvents;
    private long commitNanos;

    /** Writes to the channel are repeated until they succeed, or until {@code outOfTime} is true. */
    SinkCommitter(
            Environment environment,
            Topology flow,
            Topology.SinkNode node,
            OpenChannel channel,
            Takeovers takeovers,
            BooleanSupplier outOfTime) {
        super(environment, node.id());
        this.channel = channel;
        this.outOfTime = outOfTime;
        key = node.key();
        scope = Takeovers.scope(
                flow, node, agentId(), agentId() + "-" + StateFolder.digest(channel.folder() + " " + key));
        gate = takeovers.gate(node, scope);
        transaction = channel.queue().transaction(key);
        progress = channel.queue().progress().all().getOrDefault(key, Progress.NONE);
        inDoubt = channel.queue().progress().prepared().get(key);
        retries = new Retries("Sink " + node.name(), telemetry);
    }

    /**
     * Prepares the writer, and commits at the destination if that decides, and then in the channel.
     *
     * @param taken the events in the transaction
     * @param written those of them that were not skipped
     */
    void commit(SinkWriter writer, long taken, long written) throws IOException, InterruptedException {
        Progress next = writer.prepare();
        List<Delivery> deliveries = gate.beginCommit();
        committing = written;
        Optional<CommitRecords> records = writer.records();
        if (records.isPresent()) {
            if (taken > 0) {
                inDoubt = next;
                repeat(() -> transaction.prepare(next));
            }
            records.get().commit(deliveries);
        }
        confirm(next);
    }

    private void confirm(Progress next) throws IOException {
        repeat(() -> transaction.commit(next));
        progress = next;
        inDoubt = null;
        gate.committed();
        counter(RuntimeMetrics.DRAINED).inc(Math.max(0, committing - deadLetters.getAndSet(0)));
        channel.counter(RuntimeMetrics.TAKEN).inc(committing);
        committedEvents += committing;
    }

    /** Returns the number of written events in all commits so far, including those that were in doubt and took effect. */
    long committedEvents() {
        return committedEvents;
    }

    /** Counts a commit of events that began at the given {@link Scheduler#nanoTime} and is now published. */
    void countCommit(long began, boolean isFull) {
        long nanos = scheduler.nanoTime() - began;
        commitNanos += nanos;
        counter(isFull ? RuntimeMetrics.FULL_COMMITS : RuntimeMetrics.SHORT_COMMITS)
                .inc();
        setGauge(RuntimeMetrics.LAST_COMMIT_MILLIS, TimeUnit.NANOSECONDS.toMillis(nanos));
        // The total is kept in nanoseconds, so that commits of less than a millisecond add up too.
        setGauge(RuntimeMetrics.COMMIT_MILLIS, TimeUnit.NANOSECONDS.toMillis(commitNanos));
    }

    /** Returns the taken events to the channel, unless the destination may have them. */
    void rollback() {
        if (inDoubt == null) {
            transaction.rollback();
            gate.rolledBack();
            deadLetters.set(0);
        }
    }

    @Override
    public Optional<Progress> inDoubt() {
        return Optional.ofNullable(inDoubt);
    }

    @Override
    public void resolve(boolean tookEffect) throws IOException {
        if (inDoubt != null && tookEffect) {
            confirm(inDoubt);
        } else if (inDoubt != null) {
            repeat(transaction::abort);
            inDoubt = null;
            gate.rolledBack();
            deadLetters.set(0);
        }
    }

    @Override
    public void record(Progress next) throws IOException {
        resolve(false);
        if (!next.equals(progress)) {
            repeat(() -> channel.queue().progress().store(key, next));
            progress = next;
        }
    }

    private interface ChannelWrite {
        void run() throws IOException, InterruptedException;
    }

    /** Repeats a write to the channel until it succeeds. One that failed may have taken effect, so it cannot be undone. */
    private void repeat(ChannelWrite write) throws IOException {
        while (true) {
            try {
                write.run();
                return;
            } catch (IOException e) {
                if (outOfTime.getAsBoolean()) {
                    throw e;
                }
                counter(RuntimeMetrics.COMMIT_FAILURES).inc();
                channel.counter(RuntimeMetrics.CHECKPOINT_ERRORS).inc();
                scheduler.sleep(retries.failed(e));
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new InterruptedIOException("interrupted while writing to channel " + channel.name());
            }
        }
    }

    @Override
    public void deadLetter(Batch events, String reason) throws IOException {
        super.deadLetter(events, reason);
        gate.deadLettered(events);
        deadLetters.addAndGet(events.size());
    }

    @Override
    public void filtered(Span span, int events) {
        gate.filtered(span, events);
    }

    @Override
    public void degraded(String reason) {
        String safe = Secrets.redact(reason);
        if (!telemetry.degrade(safe)) {
            return;
        }
        if (safe.isEmpty()) {
            LOG.info("Sink {} gives its full guarantee again", name());
        } else {
            LOG.warn("Sink {} gives a weaker guarantee: {}", name(), safe);
        }
    }

    @Override
    public String owner() {
        return scope.owner();
    }

    @Override
    public RecordScope scope() {
        return scope;
    }

    @Override
    public Progress progress() {
        return progress;
    }

    @Override
    public Backlog backlog() {
        return channel.backlog.backlog();
    }
}
