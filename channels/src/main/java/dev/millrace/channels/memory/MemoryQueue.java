package dev.millrace.channels.memory;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.Batch;
import dev.millrace.api.Context;
import dev.millrace.api.MemoryBudget;
import dev.millrace.api.Position;
import dev.millrace.api.Scheduler;
import dev.millrace.api.Span;
import dev.millrace.api.channel.EventQueue;
import dev.millrace.api.channel.SinkProgress;
import dev.millrace.api.channel.SinkTransaction;
import dev.millrace.api.channel.SourcePositions;
import dev.millrace.api.channel.UnsavedEventsException;
import dev.millrace.api.sink.Progress;
import dev.millrace.channels.BufferedBatch;
import dev.millrace.channels.EventBuffer;
import dev.millrace.channels.Limits;
import dev.millrace.channels.OffsetRanges;
import dev.millrace.channels.PositionTable;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An open memory channel. Its commit record says which offsets of its sources have been delivered, so after a crash
 * the sources send exactly the rest again.
 *
 * <p>{@code this} guards all fields. {@code storing} is taken first, and lets puts go on during a sync.
 */
final class MemoryQueue implements EventQueue, SourcePositions, SinkProgress {
    private static final Logger LOG = LoggerFactory.getLogger(MemoryQueue.class);

    private final String name;
    private final Limits limits;
    private final Scheduler scheduler;
    private final long byteCapacity;
    private final MemoryBudget.Account memory;
    private final boolean writeThrough;
    private final MemoryFolder folder;
    private final Object storing = new Object();

    private final EventBuffer shelf;
    private final PositionTable accepted;
    private final PositionTable delivered;
    private PositionTable stored;
    private final Map<String, Progress> progress;
    private final String savedId;
    private final OffsetRanges savedDelivered;

    /** Irreplaceable events whose commit is not on disk yet. Recovery would take them back out of the sink's files. */
    private final List<Batch> committing = new ArrayList<>();

    private long savedEvents;
    private long committedEvents;

    /** How often a position has moved without any event, and how many of those moves are on disk. */
    private long moves;

    private long storedMoves;
    private boolean changed;
    private boolean closed;

    MemoryQueue(Context context, Limits limits, long byteCapacity, boolean writeThrough, MemoryFolder folder)
            throws IOException {
        this.writeThrough = writeThrough;
        this.name = context.name();
        this.memory = context.memory();
        this.limits = limits;
        shelf = new EventBuffer(context);
        scheduler = context.scheduler();
        this.byteCapacity = byteCapacity;
        this.folder = folder;
        MemoryFolder.State state = folder.readState();
        stored = state.delivered();
        delivered = stored.copy();
        accepted = stored.copy();
        progress = new LinkedHashMap<>(state.progress());
        MemoryFolder.Saved saved = folder.readSaved().orElse(new MemoryFolder.Saved("", List.of()));
        savedId = saved.id();
        savedDelivered = state.deliveredOf(saved);
        saved.batches().forEach(this::restore);
    }

    private void restore(BufferedBatch held) {
        savedEvents = held.end();
        for (BufferedBatch part : held.without(savedDelivered)) {
            Span span = part.batch().span();
            if (span != null) {
                accepted.cover(part.source(), span);
            }
            shelf.add(part);
        }
    }

    @Override
    public boolean isDurable() {
        return false;
    }

    @Override
    public long capacity() {
        return limits.capacity();
    }

    @Override
    public synchronized long size() {
        return shelf.events();
    }

    @Override
    public Duration keepAlive() {
        return limits.keepAlive();
    }

    @Override
    public synchronized boolean awaitRoom(int events, long weight, Duration wait) throws InterruptedException {
        shelf.pace(this, weight, wait);
        return scheduler
                .deadline(wait)
                .await(
                        this,
                        () -> shelf.fits(shelf.events(), events, limits.capacity())
                                && (shelf.weight() + weight <= byteLimit()
                                        || (!shelf.hasWaiting() && !shelf.isPressed(byteLimit()))));
    }

    private long byteLimit() {
        return Math.min(byteCapacity, memory.share());
    }

    @Override
    public synchronized void put(String source, Batch batch) {
        if (closed) {
            throw new IllegalStateException("channel " + name + " is closed");
        }
        notifyAll();
        Span span = batch.span();
        if (span == null) {
            shelf.add(new BufferedBatch(source, batch, -1));
            return;
        }
        accepted.announce(source, span);
        delivered.announce(source, span);
        Span gap = span.between(Math.min(span.from(), accepted.offset(source, span.stream())), span.from());
        delivered.cover(source, gap);
        boolean moved = batch.size() == 0;
        for (Batch part : accepted.uncovered(source, batch, span)) {
            if (part.size() == 0) {
                delivered.cover(source, requireNonNull(part.span()));
                moved = true;
            }
            shelf.add(new BufferedBatch(source, part, -1));
        }
        accepted.advance(source, span);
        if (moved) {
            moves++;
            changed = true;
        }
    }

    @Override
    public boolean sync(Duration wait) throws IOException, InterruptedException {
        // A commit that the disk refuses is its sink's failure. It must not fail a source that only put events.
        if (hasUnstoredPositions()) {
            store();
        }
        synchronized (this) {
            long all = committedEvents + shelf.events();
            return !writeThrough || scheduler.deadline(wait).await(this, () -> committedEvents >= all);
        }
    }

    private synchronized boolean hasUnstoredPositions() {
        return storedMoves < moves;
    }

    @Override
    public synchronized Optional<List<Position>> of(String source) {
        return accepted.positions(source);
    }

    @Override
    public void register(String source, List<Position> positions) throws IOException {
        synchronized (this) {
            accepted.adopt(source, positions);
            delivered.adopt(source, positions);
            changed = true;
        }
        store();
    }

    @Override
    public void unregister(String source) throws IOException {
        synchronized (this) {
            accepted.forget(source);
            delivered.forget(source);
            changed = true;
        }
        store();
    }

    @Override
    public synchronized long safeOffset(String source, String stream) {
        return stored.offset(source, stream);
    }

    @Override
    public SourcePositions positions() {
        return this;
    }

    @Override
    public SinkProgress progress() {
        return this;
    }

    @Override
    public void store(String sink, Progress next) throws IOException, InterruptedException {
        new MemoryTaker(sink, shelf.new Hand()).record(next);
    }

    @Override
    public synchronized Map<String, Progress> all() {
        return Map.copyOf(progress);
    }

    @Override
    public synchronized SinkTransaction transaction(String sink) {
        return new MemoryTaker(sink, shelf.newHand());
    }

    private void store() throws IOException {
        synchronized (storing) {
            MemoryFolder.State state;
            int committed;
            long movesNow;
            synchronized (this) {
                if (!changed) {
                    committing.clear();
                    return;
                }
                committed = committing.size();
                movesNow = moves;
                changed = false;
                state = new MemoryFolder.State(delivered.copy(), Map.copyOf(progress), savedId, savedDelivered.copy());
            }
            boolean written = false;
            try {
                folder.writeState(state);
                written = true;
            } finally {
                synchronized (this) {
                    changed |= !written;
                    if (written) {
                        stored = state.delivered();
                        storedMoves = movesNow;
                        committing.subList(0, committed).clear();
                    }
                }
            }
            if (savedEvents > 0 && state.savedDelivered().low() == savedEvents) {
                folder.deleteSaved();
                savedEvents = 0;
            }
        }
    }

    @Override
    public void close() throws IOException {
        synchronized (storing) {
            List<BufferedBatch> backlog;
            synchronized (this) {
                if (closed) {
                    return;
                }
                closed = true;
                memory.holds(0);

                backlog =
                        shelf.recall().stream().filter(MemoryQueue::needsSaving).toList();
                // The saved batches rely on their streams being in the commit record.
                changed |= !backlog.isEmpty();
            }
            try {
                store();
                save(backlog);
            } catch (IOException e) {
                throw withUnsavedEvents(backlog, e);
            }
        }
    }

    private void save(List<BufferedBatch> backlog) throws IOException {
        if (!backlog.isEmpty()) {
            folder.writeSaved(backlog);
            savedEvents = 0;
            LOG.info(
                    "Channel {} saved {} undelivered events for the next start",
                    name,
                    backlog.stream().mapToLong(BufferedBatch::size).sum());
        }
    }

    private synchronized IOException withUnsavedEvents(List<BufferedBatch> backlog, IOException failure) {
        List<Batch> unsaved = Stream.concat(
                        committing.stream(),
                        backlog.stream().filter(MemoryQueue::isIrreplaceable).map(BufferedBatch::batch))
                .toList();
        return unsaved.isEmpty() ? failure : new UnsavedEventsException(unsaved, failure);
    }

    /** Whether the events are neither in a source that can replay nor in the backlog that an earlier stop saved. */
    private static boolean isIrreplaceable(BufferedBatch held) {
        return held.batch().span() == null && held.number() < 0;
    }

    private static boolean needsSaving(BufferedBatch held) {
        Span span = held.batch().span();
        return span == null || span.kind() != Span.Kind.RETAINED;
    }

    private final class MemoryTaker implements SinkTransaction {
        private final String sink;
        private final EventBuffer.Hand hand;

        MemoryTaker(String sink, EventBuffer.Hand hand) {
            this.hand = hand;
            this.sink = sink;
        }

        @Override
        public @Nullable Batch take(int max, Duration wait) throws InterruptedException {
            synchronized (MemoryQueue.this) {
                if (!scheduler.deadline(wait).await(MemoryQueue.this, () -> !closed && shelf.hasWaiting())) {
                    return null;
                }
                MemoryQueue.this.notifyAll();
                return hand.take(max);
            }
        }

        @Override
        public void commit(Progress next) throws IOException {
            synchronized (MemoryQueue.this) {
                setProgress(next);
                hand.taken().forEach(this::markDelivered);
                hand.release();
                MemoryQueue.this.notifyAll();
            }
            store();
        }

        void record(Progress next) throws IOException {
            synchronized (MemoryQueue.this) {
                setProgress(next);
            }
            store();
        }

        @Override
        public boolean needsCommit() {
            synchronized (MemoryQueue.this) {
                return shelf.isPressed(byteLimit());
            }
        }

        @Override
        public int requeue(int events) {
            synchronized (MemoryQueue.this) {
                MemoryQueue.this.notifyAll();
                return hand.putBack(events);
            }
        }

        @Override
        public void rollback() {
            synchronized (MemoryQueue.this) {
                hand.putBack();
                MemoryQueue.this.notifyAll();
            }
        }

        private void setProgress(Progress next) throws IOException {
            if (closed) {
                throw new IOException("channel " + name + " is closed");
            }
            Progress before = next.equals(Progress.NONE) ? progress.remove(sink) : progress.put(sink, next);
            changed |= !next.equals(Objects.requireNonNullElse(before, Progress.NONE));
        }

        private void markDelivered(BufferedBatch held) {
            committedEvents += held.size();
            if (isIrreplaceable(held)) {
                committing.add(held.batch());
            }

            Span span = held.batch().span();
            if (span != null) {
                delivered.cover(held.source(), span);
                changed = true;
            }
            if (held.number() >= 0) {
                savedDelivered.add(held.number(), held.end());
                changed = true;
            }
        }
    }
}
