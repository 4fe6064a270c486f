package dev.millrace.channels.memory;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.Batch;
import dev.millrace.api.OffsetRanges;
import dev.millrace.api.Position;
import dev.millrace.api.Span;
import dev.millrace.api.channel.ChannelContext;
import dev.millrace.api.channel.SinkProgress;
import dev.millrace.api.channel.SourcePositions;
import dev.millrace.api.sink.Progress;
import dev.millrace.channels.BufferedBatch;
import dev.millrace.channels.Mutex;
import dev.millrace.channels.PositionTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Tracks which events a memory channel has accepted and delivered, and writes that to its {@link CommitRecord}. Changes
 * are made in memory, and {@link #flush} makes them durable.
 *
 * <p>Thread-safe. The monitor is not held while the file is written, so puts go on meanwhile.
 */
final class DeliveryTracker implements SourcePositions, SinkProgress {
    private final ChannelContext context;
    private final Mutex flushing;

    /** The offsets that are delivered or in the buffer. */
    private final PositionTable accepted;

    private final PositionTable delivered;
    private final Map<String, Progress> progress;
    private final Map<String, PreparedTransaction> prepared;
    private final String savedId;
    private final OffsetRanges savedDelivered;

    /** The delivered offsets as the file has them. */
    private PositionTable flushed;

    /** The prepared transactions that the file lists, if it has been written since the start. Guarded by {@link #flushing}. */
    private List<PreparedTransaction> flushedPrepared = List.of();

    /** Guarded by {@link #flushing}. */
    private final Confirmations confirmations;

    /** The number of events in the saved backlog, or 0 once its file is gone. Guarded by {@link #flushing}. */
    private long savedEvents;

    /** Irreplaceable events whose commit is not flushed yet. A sink's recovery would cut them out of its files. */
    private final List<Batch> unflushed = new ArrayList<>();

    /** Grows with each change that must reach the file. */
    private long version;

    private long flushedVersion;

    /** The version at which a position last advanced without an event, so that no sink's commit will flush it. */
    private long eventlessVersion;

    private boolean closed;

    DeliveryTracker(ChannelContext context, CommitRecord record, SavedBacklog saved) {
        this.context = context;
        flushing = new Mutex(context.scheduler());
        confirmations = new Confirmations(context.folder());
        flushed = record.delivered();
        delivered = flushed.copy();
        accepted = flushed.copy();
        progress = new LinkedHashMap<>(record.progress());
        prepared = new LinkedHashMap<>(record.prepared());
        savedId = saved.id();
        savedDelivered = record.deliveredOf(saved);
        savedEvents = BufferedBatch.countEvents(saved.batches());
        for (BufferedBatch restored : saved.undelivered(record)) {
            Span span = restored.span();
            if (span != null) {
                accepted.cover(restored.source(), span);
            }
        }
    }

    /** Advances a source's position past a batch, and returns the parts of the batch that are new to the channel. */
    synchronized List<Batch> accept(String source, Batch batch, Span span) {
        accepted.track(source, span);
        delivered.track(source, span);
        // Offsets without events count as delivered at once: those that the source skipped, and those of empty parts.
        Span skipped = span.between(Math.min(span.from(), accepted.offset(source, span.stream())), span.from());
        delivered.cover(source, skipped);
        boolean eventless = batch.size() == 0;
        List<Batch> parts = accepted.uncovered(source, batch, span);
        for (Batch part : parts) {
            if (part.size() == 0) {
                delivered.cover(source, requireNonNull(part.span()));
                eventless = true;
            }
        }
        accepted.advance(source, span);
        if (eventless) {
            eventlessVersion = ++version;
        }
        return parts;
    }

    /**
     * Passes the parts of a newly accepted batch that were prepared before a restart to {@code toSink}, and returns the
     * others.
     */
    synchronized List<Batch> divertPrepared(String source, List<Batch> parts, BiConsumer<String, Batch> toSink) {
        List<Batch> left = parts;
        for (Map.Entry<String, PreparedTransaction> entry : prepared.entrySet()) {
            PositionTable offsets = entry.getValue().offsets();
            List<Batch> others = new ArrayList<>();
            for (Batch part : left) {
                Span span = requireNonNull(part.span());
                offsets.covered(source, part, span)
                        .forEach(own -> pass(own, batch -> toSink.accept(entry.getKey(), batch), source));
                offsets.uncovered(source, part, span).forEach(other -> pass(other, others::add, source));
            }
            left = others;
        }
        return left;
    }

    /** Passes a part on, unless it has no events. No commit would cover such a part, so it is delivered at once. */
    private void pass(Batch part, Consumer<Batch> to, String source) {
        if (part.size() > 0) {
            to.accept(part);
        } else {
            delivered.cover(source, requireNonNull(part.span()));
            eventlessVersion = ++version;
        }
    }

    synchronized void prepare(String sink, Progress next, List<BufferedBatch> batches) throws IOException {
        checkOpen();
        prepared.put(
                sink, prepared.getOrDefault(sink, PreparedTransaction.EMPTY).with(next, batches, savedId));
        version++;
    }

    synchronized void abort(String sink) throws IOException {
        checkOpen();
        if (prepared.remove(sink) != null) {
            version++;
        }
    }

    /** Notes which numbers a sink's prepared events have in the backlog that is about to be saved. */
    synchronized void savingPrepared(String sink, String nextId, OffsetRanges numbers) {
        prepared.computeIfPresent(sink, (name, transaction) -> transaction.savedAgain(savedId, nextId, numbers));
    }

    private void checkOpen() throws IOException {
        if (closed) {
            throw new IOException("channel " + context.name() + " is closed");
        }
    }

    private void setProgress(String sink, Progress next) throws IOException {
        checkOpen();
        Progress before = next.equals(Progress.NONE) ? progress.remove(sink) : progress.put(sink, next);
        if (!next.equals(Objects.requireNonNullElse(before, Progress.NONE))) {
            version++;
        }
    }

    /**
     * Marks batches as delivered and replaces a sink's progress, so that a flush writes both or neither.
     *
     * @return the prepared transaction, if a {@link #confirm} of it stores this whole commit
     */
    synchronized @Nullable PreparedTransaction commit(String sink, Progress next, Collection<BufferedBatch> batches)
            throws IOException {
        setProgress(sink, next);
        PreparedTransaction ended = prepared.remove(sink);
        if (ended != null) {
            // After a restart, the source may not have sent all of these again yet.
            accepted.coverAll(ended.offsets());
            delivered.coverAll(ended.offsets());
            version++;
        }
        for (BufferedBatch batch : batches) {
            Span span = batch.span();
            if (span != null) {
                delivered.cover(batch.source(), span);
            }
            if (batch.isStored()) {
                savedDelivered.add(batch.number(), batch.end());
            }
            if (!batch.isIrreplaceable()) {
                version++;
            } else if (ended == null) {
                unflushed.add(batch.batch());
            }
        }
        boolean asPrepared = ended != null && ended.progress().equals(next);
        return asPrepared && batches.stream().noneMatch(BufferedBatch::isStored) ? ended : null;
    }

    @Override
    public synchronized Optional<List<Position>> of(String source) {
        return accepted.of(source);
    }

    @Override
    public synchronized long safeOffset(String source, String stream) {
        return flushed.offset(source, stream);
    }

    @Override
    public long deliveredOffset(String source, String stream) {
        return safeOffset(source, stream);
    }

    @Override
    public void register(String source, List<Position> positions) throws IOException {
        changeSources(table -> table.register(source, positions));
    }

    @Override
    public void unregister(String source) throws IOException {
        changeSources(table -> table.unregister(source));
    }

    private void changeSources(Consumer<PositionTable> change) throws IOException {
        synchronized (this) {
            change.accept(accepted);
            change.accept(delivered);
            version++;
        }
        flush();
    }

    @Override
    public synchronized Map<String, Progress> all() {
        return Map.copyOf(progress);
    }

    @Override
    public synchronized Map<String, Progress> prepared() {
        return PreparedTransaction.progressOf(prepared);
    }

    @Override
    public void store(String sink, Progress next) throws IOException {
        synchronized (this) {
            setProgress(sink, next);
        }
        flush();
    }

    synchronized boolean hasUnflushedEventlessAdvance() {
        return flushedVersion < eventlessVersion;
    }

    synchronized List<Batch> unflushedEvents() {
        return List.copyOf(unflushed);
    }

    /** Writes the commit record if it has changed, and deletes a saved backlog that is all delivered. Hold no monitor. */
    void flush() throws IOException {
        try (Mutex held = flushing.acquire()) {
            CommitRecord record;
            long recordVersion;
            int batches;
            synchronized (this) {
                if (flushedVersion == version) {
                    unflushed.clear();
                    return;
                }
                record = new CommitRecord(
                        delivered.copy(), all(), savedId, savedDelivered.copy(), new LinkedHashMap<>(prepared));
                recordVersion = version;
                batches = unflushed.size();
            }
            flushedPrepared = List.of();
            record.write(context.folder());
            flushedPrepared = List.copyOf(record.prepared().values());
            synchronized (this) {
                flushed = record.delivered();
                flushedVersion = recordVersion;
                unflushed.subList(0, batches).clear();
            }
            if (savedEvents > 0 && record.savedDelivered().low() == savedEvents) {
                SavedBacklog.file(context.folder()).delete();
                savedEvents = 0;
            }
        }
    }

    /** Makes the commit of a prepared transaction durable without a flush, and returns false if it cannot. Hold no monitor. */
    boolean confirm(PreparedTransaction transaction) throws IOException {
        try (Mutex held = flushing.acquire()) {
            int slot = flushedPrepared.indexOf(transaction);
            if (slot >= 0) {
                confirmations.write(slot, transaction.id());
                synchronized (this) {
                    flushed.coverAll(transaction.offsets());
                }
            }
            return slot >= 0;
        }
    }

    /** Makes the next flush write the record, which then lists every stream that has been seen. */
    synchronized void markChanged() {
        version++;
    }

    synchronized void refuseCommits() {
        closed = true;
    }
}
