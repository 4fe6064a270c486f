package dev.millrace.channels;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.Batch;
import dev.millrace.api.Deadline;
import dev.millrace.api.MemoryBudget;
import dev.millrace.api.Metric;
import dev.millrace.api.Scheduler;
import dev.millrace.api.channel.ChannelContext;
import dev.millrace.api.channel.EventQueue;
import dev.millrace.api.channel.SinkTransaction;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The part of an open channel that is in memory: the batches that wait for a sink, and those that sinks have taken.
 * A subclass decides which batches enter this buffer, and makes commits durable.
 *
 * <p>Taken events stop counting against the capacity in events at once, but count against the limit in bytes until their
 * commit. So a sink can commit many small takes with one sync, and a rollback needs nothing from the source. The events of a
 * long transaction are spilled to disk, and are read back one batch at a time if it is rolled back.
 *
 * <p>The queue's monitor guards its fields and those of the subclass. Protected methods expect the caller to hold it,
 * unless they say otherwise.
 */
public abstract class BufferedQueue implements EventQueue {
    /** A commit is needed once the taken events hold more than the limit in bytes divided by this. */
    private static final int COMMIT_DIVISOR = 3;

    /** A transaction that may spill keeps at most this much in memory. */
    private static final long MAX_UNSPILLED_WEIGHT = 32 << 20;

    private static final long THROTTLED_BATCH_WEIGHT = 128 << 10;
    private static final long THROTTLING_BACKLOG_WEIGHT = 4 << 20;
    private static final Duration MAX_THROTTLE = Duration.ofMillis(10);

    /** Only a rollback puts batches out of order, and only at the head. So the search for the oldest one ends here. */
    private static final int MAX_SEARCHED_BATCHES = 1000;

    protected final ChannelContext context;
    protected final MemoryBudget.Account memory;
    private final Limits limits;
    private final long byteCapacity;
    private final Deque<BufferedBatch> waiting = new ArrayDeque<>();
    private final List<Transaction> transactions = new ArrayList<>();
    private final Spiller restoredSpill;
    private long waitingEvents;
    private long waitingWeight;
    private long takenEvents;
    private long takenWeight;

    /** The batches of each sink's prepared transaction. They count as taken, and outlive the {@link Transaction}. */
    private final Map<String, Deque<BufferedBatch>> prepared = new LinkedHashMap<>();

    private long preparedEvents;
    private long preparedWeight;

    /** Whether a sink has rolled events back since any were last committed. */
    private boolean sinkFailing;

    /** When the events that are not in the buffer arrived, as nearly as is known without reading them. */
    private long unbufferedArrival;

    private boolean closed;

    protected BufferedQueue(ChannelContext context, Limits limits, long byteCapacity) {
        this.context = context;
        this.memory = context.memory();
        this.limits = limits;
        this.byteCapacity = byteCapacity;
        restoredSpill = new Spiller(context, this);
        unbufferedArrival = context.clock().millis();
        context.reportAge(this::oldestEventAge);
    }

    private synchronized Duration oldestEventAge() {
        if (size() == 0) {
            return Duration.ZERO;
        }
        List<Collection<BufferedBatch>> queues = new ArrayList<>(prepared.values());
        queues.add(waiting);
        transactions.forEach(transaction -> queues.add(transaction.taken));
        long oldest = queues.stream()
                .flatMap(queue -> queue.stream().limit(MAX_SEARCHED_BATCHES))
                .mapToLong(BufferedBatch::arrival)
                .min()
                .orElse(unbufferedArrival);
        return Duration.ofMillis(Math.max(0, context.clock().millis() - oldest));
    }

    @Override
    public final long capacity() {
        return limits.capacity();
    }

    @Override
    public final Duration keepAlive() {
        return limits.keepAlive();
    }

    @Override
    public synchronized long size() {
        return waitingEvents + takenEvents;
    }

    @Override
    public final synchronized long preparedSize() {
        return preparedEvents;
    }

    @Override
    public boolean awaitRoom(int events, long weight, Duration wait) throws InterruptedException {
        Scheduler scheduler = context.scheduler();
        synchronized (this) {
            // A source that outruns its sinks would only fill the heap, so a large batch first gives them a moment to
            // catch up. The pause is short, so that a channel whose sinks are stuck still fills to its capacity.
            if (weight >= THROTTLED_BATCH_WEIGHT) {
                Duration pause = Collections.min(List.of(wait, MAX_THROTTLE));
                scheduler.await(this, () -> waitingWeight < THROTTLING_BACKLOG_WEIGHT, pause);
            }
            // A durable channel leaves on disk what does not fit into memory.
            return scheduler.await(this, () -> fitsCapacity(events) && (isDurable() || fitsMemory(weight)), wait);
        }
    }

    private boolean fitsCapacity(int events) {
        // While a sink keeps failing, its takes must not make room, or each retry would let more events in.
        long occupied = size() - (sinkFailing ? 0 : takenEvents);
        return occupied == 0 || size() == preparedEvents || occupied + events <= limits.capacity();
    }

    private boolean fitsMemory(long weight) {
        return waitingWeight + takenWeight + weight <= byteLimit() || (waiting.isEmpty() && !takesBlockSources());
    }

    /** Prepared events are left out: their sink may be down for long, and no other sink's commit would free them. */
    private boolean takesBlockSources() {
        return takenWeight - preparedWeight > byteLimit() / COMMIT_DIVISOR
                || (sinkFailing && waiting.isEmpty() && takenEvents > preparedEvents);
    }

    protected final long byteLimit() {
        return Math.min(byteCapacity, memory.share());
    }

    @Override
    public final synchronized void put(String source, Batch batch) {
        if (closed) {
            throw new IllegalStateException("channel " + context.name() + " is closed");
        }
        long before = size();
        if (before == 0) {
            unbufferedArrival = batch.arrival();
        }
        accept(source, batch);
        long duplicates = before + batch.size() - size();
        if (duplicates > 0) {
            context.counter(Metric.DUPLICATES).inc(duplicates);
        }
    }

    /** Does the work of {@link #put} on an open channel. */
    protected abstract void accept(String source, Batch batch);

    /** Whether events wait on disk that are not in the buffer. */
    protected boolean canLoad() {
        return false;
    }

    /** Whether the channel is open, and has events for a sink on disk but none in the buffer. */
    protected final boolean needsLoad() {
        return !closed && waiting.isEmpty() && canLoad();
    }

    /** Reads events from the disk into the buffer. It is called without the monitor, when a sink finds the buffer empty. */
    protected void load() throws IOException, InterruptedException {}

    /** Adds a batch at the tail of the buffer, where sinks can take it. */
    protected final void enqueue(BufferedBatch batch) {
        if (batch.size() > 0) {
            waiting.addLast(batch);
            unbufferedArrival = batch.arrival();
            waitingEvents += batch.size();
            waitingWeight += batch.weight();
            bufferChanged();
        }
    }

    /** Marks a sink's transaction as prepared, and adds batches to it that are not in the buffer yet. */
    protected final void addPrepared(String sink, Collection<BufferedBatch> batches) {
        markPrepared(sink, List.of());
        for (BufferedBatch batch : batches) {
            // The transaction may have been spilled before the restart, and then does not fit into memory.
            BufferedBatch kept = takenWeight > byteLimit() && maySpill(batch) ? restoredSpill.write(batch) : batch;
            takenEvents += kept.size();
            takenWeight += kept.weight();
            markPrepared(sink, List.of(kept));
        }
        bufferChanged();
    }

    /** A memory channel's saved backlog has no source that would send it again. */
    private boolean maySpill(BufferedBatch batch) {
        return batch.spilled() == null && (isDurable() || (batch.span() != null && !batch.isStored()));
    }

    private static void releaseSpill(BufferedBatch batch) {
        if (batch.spilled() != null) {
            batch.spilled().file().release();
        }
    }

    /** Frees the disk space of all spilled batches, which can then no longer be read. */
    protected final synchronized void releaseSpills() {
        restoredSpill.end();
        transactions.forEach(transaction -> transaction.spill.end());
        Stream.of(
                        Stream.of(waiting),
                        prepared.values().stream(),
                        transactions.stream().map(transaction -> transaction.taken))
                .<Collection<BufferedBatch>>flatMap(queues -> queues)
                .forEach(queue -> {
                    queue.forEach(BufferedQueue::releaseSpill);
                    queue.removeIf(batch -> batch.spilled() != null);
                });
    }

    private void markPrepared(String sink, Collection<BufferedBatch> batches) {
        prepared.computeIfAbsent(sink, name -> new ArrayDeque<>()).addAll(batches);
        batches.forEach(batch -> countAsPrepared(batch, 1));
    }

    private void countAsPrepared(BufferedBatch batch, int sign) {
        preparedEvents += (long) sign * batch.size();
        preparedWeight += sign * batch.weight();
    }

    /** A view of the batches of the prepared transactions, by sink. */
    protected final Map<String, Collection<BufferedBatch>> preparedBatches() {
        return Collections.unmodifiableMap(prepared);
    }

    /** The weight of the batches in the buffer that no sink has taken. */
    protected final long waitingWeight() {
        return waitingWeight;
    }

    /**
     * Refuses further puts and takes, and gives the buffer's memory back to the budget. The caller need not hold the monitor.
     *
     * @return false if the channel was closed already
     */
    protected final synchronized boolean markClosed() {
        boolean wasOpen = !closed;
        closed = true;
        bufferChanged();
        return wasOpen;
    }

    /** Rolls every transaction back, and returns the batches of the buffer that are not prepared. */
    protected final List<BufferedBatch> rollBackAll() {
        transactions.forEach(Transaction::rollback);
        return List.copyOf(waiting);
    }

    private void bufferChanged() {
        memory.holds(closed ? 0 : waitingWeight + takenWeight);
        notifyAll();
    }

    /** Counts a batch as moved from waiting to taken if the sign is 1, or back if it is -1. */
    private void countAsTaken(BufferedBatch batch, int sign) {
        takenEvents += (long) sign * batch.size();
        takenWeight += sign * batch.weight();
        waitingEvents -= (long) sign * batch.size();
        waitingWeight -= sign * batch.weight();
        notifyAll();
    }

    /** A sink's transaction, to which a subclass adds the durable steps. It must be created with the monitor held. */
    protected abstract class Transaction implements SinkTransaction {
        private final List<BufferedBatch> taken = new ArrayList<>();
        private final String sink;
        private final Spiller spill = new Spiller(context, BufferedQueue.this);

        /** The number of batches at the head of {@link #taken} that {@link #spill} has dealt with. */
        private int examined;

        protected Transaction(String sink) {
            this.sink = sink;
            transactions.add(this);
        }

        @Override
        public final @Nullable Batch take(int max, Duration wait) throws IOException, InterruptedException {
            Deadline deadline = context.scheduler().deadline(wait);
            while (true) {
                BufferedBatch first;
                synchronized (BufferedQueue.this) {
                    if (!deadline.await(BufferedQueue.this, this::canTake)) {
                        return null;
                    }
                    first = waiting.peekFirst();
                    if (first != null && first.spilled() == null) {
                        return takeFirst(max);
                    }
                }
                if (first == null) {
                    load();
                } else {
                    unspill(first);
                }
            }
        }

        @Override
        public final void prefetch() throws IOException, InterruptedException {
            synchronized (BufferedQueue.this) {
                if (!needsLoad()) {
                    return;
                }
            }
            load();
        }

        /** Reads a batch back, and puts it in place if it is still at the head. Another sink may have been quicker. */
        @SuppressWarnings("ReferenceEquality") // Only this very entry may be replaced.
        private void unspill(BufferedBatch first) throws IOException {
            BufferedBatch loaded = first;
            IOException failure = null;
            try {
                loaded = first.loaded();
            } catch (IOException e) {
                failure = e;
            }
            synchronized (BufferedQueue.this) {
                if (waiting.peekFirst() != first) {
                    return;
                }
                if (failure != null) {
                    throw failure;
                }
                releaseSpill(waiting.removeFirst());
                waiting.addFirst(loaded);
                waitingWeight += loaded.weight() - first.weight();
                bufferChanged();
            }
        }

        @Override
        public final void spill() {
            for (BufferedBatch batch; (batch = nextToSpill()) != null; ) {
                BufferedBatch spilled = spill.write(batch);
                synchronized (BufferedQueue.this) {
                    if (closed) {
                        releaseSpill(spilled);
                        spill.end();
                        return;
                    }
                    taken.set(examined++, spilled);
                    takenWeight += spilled.weight() - batch.weight();
                    bufferChanged();
                }
            }
        }

        /** Once a transaction has begun to spill, it spills every batch at once, while that is still in the processor's cache. */
        private @Nullable BufferedBatch nextToSpill() {
            synchronized (BufferedQueue.this) {
                if (closed
                        || (examined == 0
                                && takenWeight <= Math.min(MAX_UNSPILLED_WEIGHT, byteLimit() / COMMIT_DIVISOR))) {
                    return null;
                }
                while (examined < taken.size() && !maySpill(taken.get(examined))) {
                    examined++;
                }
                return examined < taken.size() ? taken.get(examined) : null;
            }
        }

        private void endSpill() {
            examined = 0;
            if (!closed) {
                spill.end();
            }
        }

        private boolean canTake() {
            return !closed && !isPrepared() && (!waiting.isEmpty() || canLoad());
        }

        private Batch takeFirst(int max) {
            BufferedBatch first = waiting.removeFirst();
            int end = first.batch().sliceEnd(max);
            if (end < first.size()) {
                waiting.addFirst(first.slice(end, first.size()));
                first = first.slice(0, end);
            }
            taken.add(first);
            countAsTaken(first, 1);
            return first.batch();
        }

        @Override
        public boolean needsCommit() {
            synchronized (BufferedQueue.this) {
                return takesBlockSources();
            }
        }

        @Override
        public final void rollback() {
            synchronized (BufferedQueue.this) {
                sinkFailing |= !taken.isEmpty();
                endSpill();
                while (!taken.isEmpty()) {
                    returnToHead(taken.remove(taken.size() - 1));
                }
            }
        }

        @Override
        public final int requeue(int events) {
            synchronized (BufferedQueue.this) {
                BufferedBatch last = taken.remove(taken.size() - 1);
                int kept = last.size() - events;
                while (kept > 0 && last.batch().sliceEnd(kept) != kept) {
                    kept--;
                }
                returnToHead(last.slice(kept, last.size()));
                if (kept > 0) {
                    taken.add(last.slice(0, kept));
                }
                return last.size() - kept;
            }
        }

        private void returnToHead(BufferedBatch batch) {
            waiting.addFirst(batch);
            countAsTaken(batch, -1);
        }

        protected final boolean isPrepared() {
            return prepared.containsKey(sink);
        }

        /** Returns the batches of this transaction in order, whether they are prepared or not. */
        protected final List<BufferedBatch> batches() {
            return List.copyOf(isPrepared() ? requireNonNull(prepared.get(sink)) : taken);
        }

        /** Sets the taken batches aside, where a rollback does not reach them. */
        protected final void holdAsPrepared() {
            markPrepared(sink, taken);
            taken.clear();
            endSpill();
            bufferChanged();
        }

        private void endPrepared() {
            Deque<BufferedBatch> held = prepared.remove(sink);
            if (held != null) {
                held.forEach(batch -> countAsPrepared(batch, -1));
                taken.addAll(held);
            }
        }

        /** Ends the prepared state, and rolls back. The caller need not hold the monitor. */
        protected final void returnAll() {
            synchronized (BufferedQueue.this) {
                endPrepared();
                rollback();
            }
        }

        /** Drops the batches of this transaction, which are committed. The caller need not hold the monitor. */
        protected final void release() {
            synchronized (BufferedQueue.this) {
                endPrepared();
                sinkFailing &= taken.isEmpty();
                for (BufferedBatch batch : taken) {
                    takenEvents -= batch.size();
                    takenWeight -= batch.weight();
                    releaseSpill(batch);
                }
                taken.clear();
                endSpill();
                if (prepared.isEmpty()) {
                    restoredSpill.end();
                }
                bufferChanged();
            }
        }
    }
}
