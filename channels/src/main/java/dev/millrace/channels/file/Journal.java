package dev.millrace.channels.file;

import dev.millrace.api.Batch;
import dev.millrace.api.Deadline;
import dev.millrace.api.Failures;
import dev.millrace.api.OffsetRanges;
import dev.millrace.api.channel.ChannelContext;
import dev.millrace.api.channel.SinkProgress;
import dev.millrace.api.channel.UnsavedEventsException;
import dev.millrace.api.sink.Progress;
import dev.millrace.channels.BufferedBatch;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The group commit of a file channel. Callers queue records, and the journal's thread writes all that are queued and forces
 * them with one sync. A group that fails is written again in a new segment, for as long as it takes.
 *
 * <p>Thread-safe. The journal's monitor guards the queues and the {@link LogState}. Only the journal's thread changes the
 * state, so that thread reads it without the monitor. That thread never holds the monitor during I/O or a callback.
 */
final class Journal implements SinkProgress {
    private static final Logger LOG = LoggerFactory.getLogger(Journal.class);
    private static final Duration RETRY_INTERVAL = Duration.ofMillis(500);
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(3);
    private static final Duration UNTIL_CLOSED = Duration.ofDays(36_500);

    /** The size above which a fully delivered segment is rolled early when the disk is short of space. */
    private static final long WORTH_FREEING = 1 << 20;

    /** Callbacks to the read side, made on the journal's thread. */
    interface Listener {
        /** These batches have been forced to disk. */
        void written(List<BufferedBatch> batches);

        /** The segment is about to be deleted, so its files must be closed. */
        void deleting(Segment segment) throws IOException;
    }

    /** A queued record that has no events. */
    private record Change(LogRecord record, Runnable whenWritten) {}

    private final ChannelContext context;
    private final LogState state;
    private final LogWriter writer;
    private final DiskMonitor disk;
    private final Deque<BufferedBatch> puts = new ArrayDeque<>();
    private final Deque<Change> changes = new ArrayDeque<>();

    /** The events of all commits, including those that are still queued. */
    private final OffsetRanges committed;

    /** The number of the next event to be queued. */
    private long nextEvent;

    private long queuedWeight;
    private long putsWritten;
    private long changesWritten;
    private volatile boolean checkpointWanted;
    private boolean diskReady;
    private boolean closing;
    private boolean ended;

    Journal(ChannelContext context, LogState state, LogWriter writer, DiskMonitor disk) {
        this.context = context;
        this.state = state;
        this.writer = writer;
        this.disk = disk;
        committed = state.delivered().copy();
        nextEvent = state.nextEvent();
    }

    void start(Listener listener) {
        disk.check();
        publishDiskStatus();
        context.scheduler().start("channel " + context.name(), () -> run(listener));
    }

    /** Whether the disk can take new events. If it cannot, sinks should commit, so that segments can be deleted. */
    synchronized boolean isDiskReady() {
        return diskReady;
    }

    /** Waits until the disk can take new events, and the batches that are queued weigh less than a limit. */
    synchronized boolean awaitRoom(long maxWeight, Deadline deadline) throws InterruptedException {
        return deadline.await(this, () -> diskReady && queuedWeight < maxWeight);
    }

    /** Numbers the events of a batch, and queues them without waiting. */
    synchronized BufferedBatch put(String source, Batch batch) {
        BufferedBatch numbered = new BufferedBatch(source, batch, nextEvent);
        puts.addLast(numbered);
        nextEvent = numbered.end();
        queuedWeight += numbered.weight();
        notifyAll();
        return numbered;
    }

    /** Waits until the batches that are queued now are on disk. */
    synchronized boolean awaitPuts(Duration wait) throws InterruptedException {
        long all = putsWritten + puts.size();
        return context.scheduler().await(this, () -> putsWritten >= all, wait);
    }

    /**
     * Queues a record, and waits until it is on disk. The record stays queued if the wait ends early.
     *
     * @param whenWritten runs on the journal's thread once the record is on disk, even if the caller no longer waits
     */
    synchronized void append(LogRecord record, Runnable whenWritten, Duration wait)
            throws IOException, InterruptedException {
        changes.addLast(new Change(record, whenWritten));
        notifyAll();
        long all = changesWritten + changes.size();
        context.scheduler().await(this, () -> changesWritten >= all || ended, wait);
        if (changesWritten < all) {
            throw new IOException(
                    "channel " + context.name() + (ended ? " is closed" : " cannot write to " + context.folder()));
        }
    }

    /** Appends a record, and waits until it is written or the journal closes. */
    void append(LogRecord record, Runnable whenWritten) throws IOException, InterruptedException {
        append(record, whenWritten, UNTIL_CLOSED);
    }

    /** Appends a {@link LogRecord.Commit} of the events with these numbers. */
    synchronized void commit(
            String sink, Progress progress, List<OffsetRanges.Range> events, boolean endsPrepared, Runnable whenWritten)
            throws IOException, InterruptedException {
        events.forEach(range -> committed.add(range.from(), range.to()));
        append(new LogRecord.Commit(sink, progress, committed.copy(), endsPrepared), whenWritten);
    }

    @Override
    public void store(String sink, Progress progress) throws IOException, InterruptedException {
        commit(sink, progress, List.of(), false, () -> {});
    }

    /** Includes a transaction whose record is still queued, since the buffer already holds its events back. */
    @Override
    public synchronized Map<String, Progress> prepared() {
        Map<String, Progress> prepared = state.preparedProgress();
        for (Change change : changes) {
            if (change.record() instanceof LogRecord.Prepare prepare) {
                prepared.put(prepare.sink(), prepare.progress());
            }
        }
        return prepared;
    }

    @Override
    public synchronized Map<String, Progress> all() {
        return Map.copyOf(state.progress());
    }

    /** The offset up to which a stream is on disk, or -1. */
    synchronized long writtenOffset(String source, String stream) {
        return state.positions().offset(source, stream);
    }

    void checkpointSoon() {
        checkpointWanted = true;
    }

    private void run(Listener listener) {
        try (writer) {
            while (writeNextGroup(listener)) {
                disk.check();
                publishDiskStatus();
            }
            writer.checkpoint(state);
        } catch (IOException | InterruptedException e) {
            LOG.warn(
                    "Channel {} did not close cleanly, and will recover at the next start: {}",
                    context.name(),
                    Failures.describe(e));
        } finally {
            synchronized (this) {
                ended = true;
                notifyAll();
            }
        }
    }

    /** Waits a while for work, does it, and returns false if the journal is closing. */
    private boolean writeNextGroup(Listener listener) throws InterruptedException {
        // After a failure on a full disk, events are held back. They would use up the space that the reserve has
        // just freed, which is meant for the commits that let segments be deleted.
        boolean holdEvents = disk.isFailing() && !disk.hasSpace();
        boolean rollNow = !disk.isFailing() && writer.needsRoll();
        List<BufferedBatch> groupPuts;
        List<Change> groupChanges;
        boolean last;
        synchronized (this) {
            context.scheduler()
                    .await(
                            this,
                            () -> closing || rollNow || !changes.isEmpty() || (!puts.isEmpty() && !holdEvents),
                            RETRY_INTERVAL);
            last = closing;
            groupPuts = holdEvents && !last ? List.of() : List.copyOf(puts);
            groupChanges = List.copyOf(changes);
        }
        try {
            // The newest segment is never deleted, so it must be rolled before a full disk can get its space back.
            boolean reclaim = !disk.hasSpace() && state.backlog() == 0 && writer.bytesInSegment() > WORTH_FREEING;
            if (writer.needsRoll() || reclaim) {
                writer.roll(state);
            }
            if (!groupPuts.isEmpty() || !groupChanges.isEmpty()) {
                write(groupPuts, groupChanges, listener);
            }
            writer.deleteDelivered(state, listener);
            if (checkpointWanted) {
                checkpointWanted = false;
                writer.checkpoint(state);
            }
            disk.writeSucceeded();
        } catch (IOException e) {
            writer.abandonSegment();
            disk.writeFailed(e);
            publishDiskStatus();
            context.scheduler().sleep(last ? Duration.ZERO : RETRY_INTERVAL);
        }
        return !last;
    }

    private void write(List<BufferedBatch> groupPuts, List<Change> groupChanges, Listener listener) throws IOException {
        List<LogRecord> records = new ArrayList<>();
        groupChanges.forEach(change -> records.add(change.record()));
        groupPuts.forEach(batch -> records.add(LogRecord.Events.of(batch)));
        writer.append(state.sequence(), records);

        // The callbacks come first, so that a caller whose wait has ended sees their effects.
        groupChanges.forEach(change -> change.whenWritten().run());
        listener.written(groupPuts);
        synchronized (this) {
            records.forEach(record -> state.apply(state.sequence() + 1, record));
            for (int i = 0; i < groupChanges.size(); i++, changesWritten++) {
                changes.removeFirst();
            }
            for (int i = 0; i < groupPuts.size(); i++, putsWritten++) {
                queuedWeight -= puts.removeFirst().weight();
            }
            notifyAll();
        }
    }

    private synchronized void publishDiskStatus() {
        if (diskReady != (disk.hasSpace() && !disk.isFailing())) {
            diskReady = !diskReady;
            notifyAll();
        }
    }

    /** Gives the thread a short time to write what is queued, and reports any irreplaceable events that it did not write. */
    synchronized void close() throws UnsavedEventsException {
        closing = true;
        notifyAll();
        try {
            context.scheduler().await(this, () -> ended, CLOSE_TIMEOUT);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        List<Batch> unsaved = puts.stream()
                .map(BufferedBatch::batch)
                .filter(batch -> batch.span() == null)
                .toList();
        if (!unsaved.isEmpty()) {
            throw new UnsavedEventsException(unsaved, new IOException("cannot write to " + context.folder()));
        }
    }
}
