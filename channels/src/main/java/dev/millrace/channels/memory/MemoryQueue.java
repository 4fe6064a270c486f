package dev.millrace.channels.memory;

import dev.millrace.api.Batch;
import dev.millrace.api.OffsetRanges;
import dev.millrace.api.Span;
import dev.millrace.api.channel.ChannelContext;
import dev.millrace.api.channel.SinkProgress;
import dev.millrace.api.channel.SinkTransaction;
import dev.millrace.api.channel.SourcePositions;
import dev.millrace.api.channel.UnsavedEventsException;
import dev.millrace.api.sink.Progress;
import dev.millrace.channels.BufferedBatch;
import dev.millrace.channels.BufferedQueue;
import dev.millrace.storage.LocalFiles;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An open memory channel. All of its events are in the buffer; it saves them when it closes and restores them when it opens. */
final class MemoryQueue extends BufferedQueue {
    private static final Logger LOG = LoggerFactory.getLogger(MemoryQueue.class);

    private final boolean writeThrough;
    private final DeliveryTracker tracker;
    private long committedEvents;

    MemoryQueue(ChannelContext context, MemoryChannel settings) throws IOException {
        super(context, settings.limits(), settings.byteCapacity() == 0 ? Long.MAX_VALUE : settings.byteCapacity());
        writeThrough = settings.writeThrough();
        LocalFiles.createPrivateFolder(context.folder());
        CommitRecord record = CommitRecord.read(context.folder());
        SavedBacklog saved = SavedBacklog.read(context.folder());
        tracker = new DeliveryTracker(context, record, saved);
        synchronized (this) {
            List<BufferedBatch> backlog = saved.undelivered(record);
            for (var entry : record.prepared().entrySet()) {
                OffsetRanges numbers = entry.getValue().numbersIn(saved.id());
                addPrepared(
                        entry.getKey(),
                        backlog.stream()
                                .flatMap(batch -> batch.within(numbers).stream())
                                .toList());
                backlog = backlog.stream()
                        .flatMap(batch -> batch.without(numbers).stream())
                        .toList();
            }
            backlog.forEach(this::enqueue);
        }
    }

    @Override
    public boolean isDurable() {
        return false;
    }

    @Override
    public SourcePositions positions() {
        return tracker;
    }

    @Override
    public SinkProgress progress() {
        return tracker;
    }

    @Override
    protected void accept(String source, Batch batch) {
        Span span = batch.span();
        if (span == null) {
            enqueue(new BufferedBatch(source, batch, BufferedBatch.NOT_STORED));
            return;
        }
        List<Batch> parts = tracker.divertPrepared(
                source,
                tracker.accept(source, batch, span),
                (sink, part) -> addPrepared(sink, List.of(new BufferedBatch(source, part, BufferedBatch.NOT_STORED))));
        for (Batch part : parts) {
            enqueue(new BufferedBatch(source, part, BufferedBatch.NOT_STORED));
        }
    }

    @Override
    public boolean sync(Duration wait) throws IOException, InterruptedException {
        // Other changes are left to the sinks, so that a commit which the disk refuses does not fail a source too.
        if (tracker.hasUnflushedEventlessAdvance()) {
            tracker.flush();
        }
        synchronized (this) {
            long all = committedEvents + size();
            return !writeThrough || context.scheduler().await(this, () -> committedEvents >= all, wait);
        }
    }

    @Override
    public synchronized SinkTransaction transaction(String sink) {
        return new Transaction(sink) {
            @Override
            public void prepare(Progress progress) throws IOException {
                synchronized (MemoryQueue.this) {
                    tracker.prepare(sink, progress, batches());
                    holdAsPrepared();
                }
                tracker.flush();
            }

            @Override
            public void abort() throws IOException {
                synchronized (MemoryQueue.this) {
                    tracker.abort(sink);
                    returnAll();
                }
                tracker.flush();
            }

            @Override
            public void commit(Progress progress) throws IOException {
                PreparedTransaction prepared;
                synchronized (MemoryQueue.this) {
                    List<BufferedBatch> batches = batches();
                    prepared = tracker.commit(sink, progress, batches);
                    committedEvents += BufferedBatch.countEvents(batches);
                    release();
                }
                if (prepared == null || !tracker.confirm(prepared)) {
                    tracker.flush();
                }
            }
        };
    }

    @Override
    public void close() throws IOException {
        List<BufferedBatch> backlog = new ArrayList<>();
        String id = UUID.randomUUID().toString();
        synchronized (this) {
            if (!markClosed()) {
                return;
            }
            tracker.refuseCommits();
            preparedBatches().forEach((sink, batches) -> {
                long first = BufferedBatch.countEvents(backlog);
                addToSave(batches, backlog);
                OffsetRanges numbers = new OffsetRanges(0);
                numbers.add(first, BufferedBatch.countEvents(backlog));
                tracker.savingPrepared(sink, id, numbers);
            });
            addToSave(rollBackAll(), backlog);
            releaseSpills();
        }
        try {
            save(id, backlog);
        } catch (IOException e) {
            List<Batch> unsaved = new ArrayList<>(tracker.unflushedEvents());
            backlog.stream().filter(BufferedBatch::isIrreplaceable).forEach(batch -> unsaved.add(batch.batch()));
            throw unsaved.isEmpty() ? e : new UnsavedEventsException(unsaved, e);
        }
    }

    /** The next start holds the whole backlog in memory, so spilled events that do not fit are left for their source to read again. */
    private void addToSave(Collection<BufferedBatch> batches, List<BufferedBatch> backlog) {
        long weight = backlog.stream().mapToLong(BufferedBatch::weight).sum();
        for (BufferedBatch batch : batches) {
            if (needsSaving(batch) && (batch.spilled() == null || weight < byteLimit() / 2)) {
                try {
                    BufferedBatch loaded = batch.loaded();
                    backlog.add(loaded);
                    weight += loaded.weight();
                } catch (IOException e) {
                    LOG.debug("Channel {} leaves spilled events to their source", context.name(), e);
                }
            }
        }
    }

    private void save(String id, List<BufferedBatch> backlog) throws IOException {
        if (backlog.isEmpty()) {
            tracker.flush();
            return;
        }
        // The next start can account for the saved batches only if the commit record lists their streams.
        tracker.markChanged();
        tracker.flush();
        SavedBacklog.write(context.folder(), id, backlog);
        LOG.info(
                "Channel {} saved {} undelivered events for the next start",
                context.name(),
                BufferedBatch.countEvents(backlog));
    }

    private static boolean needsSaving(BufferedBatch batch) {
        Span span = batch.span();
        return span == null || span.kind() != Span.Kind.RETAINED;
    }
}
