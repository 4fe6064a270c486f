package dev.millrace.channels.file;

import dev.millrace.api.Batch;
import dev.millrace.api.Deadline;
import dev.millrace.api.Metric;
import dev.millrace.api.OffsetRanges;
import dev.millrace.api.Span;
import dev.millrace.api.channel.ChannelContext;
import dev.millrace.api.channel.SinkProgress;
import dev.millrace.api.channel.SinkTransaction;
import dev.millrace.api.channel.SourcePositions;
import dev.millrace.api.sink.Progress;
import dev.millrace.channels.BufferedBatch;
import dev.millrace.channels.BufferedQueue;
import dev.millrace.channels.Mutex;
import dev.millrace.storage.FolderLock;
import dev.millrace.storage.Ownership;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An open file channel. Puts go to the {@link Journal}, and enter the buffer only once they are on disk. While the sinks keep
 * up, each batch enters the buffer as soon as it is written. When they fall behind, batches are read back from the disk.
 */
final class FileQueue extends BufferedQueue implements Journal.Listener {
    private static final Logger LOG = LoggerFactory.getLogger(FileQueue.class);

    /** Sources wait while the journal has this many bytes still to write. */
    private static final long MAX_JOURNAL_WEIGHT = 8 << 20;

    /** Written batches stay on disk only, while this many bytes wait for a sink in the buffer. */
    private static final long MAX_WAITING_WEIGHT = 16 << 20;

    /** The name under which lost events are committed, so that their segment can be deleted. No sink has an empty name. */
    private static final String NO_SINK = "";

    private final LogFolder folder;
    private final FolderLock folderLock;
    private final Journal journal;
    private final FilePositions positions;
    private final DeliveredOffsets deliveredOffsets;
    private final Mutex reading;

    /** Guarded by {@link #reading}, not by the monitor. */
    private final BacklogReader reader;

    /** Every event with a lower number is delivered, lost or in the buffer. */
    private long bufferedUntil;

    /** Every event with a lower number has been forced to disk. */
    private long writtenUntil;

    /** The undelivered events that are not in the buffer: those that the journal has queued, and those only on disk. */
    private long unbufferedEvents;

    private FileQueue(ChannelContext context, FileChannelSettings settings, FolderLock folderLock) throws IOException {
        super(context, settings.limits(), Long.MAX_VALUE);
        this.folderLock = folderLock;
        folder = new DataDirs(context.folder(), settings.dataDirs(), settings.framing()).update();
        Recovery recovery =
                Recovery.of(folder, damage -> LOG.error("Channel {} is damaged: {}", context.name(), damage));
        LogState state = recovery.state();
        LogWriter writer = new LogWriter(folder, settings.segmentSize(), settings.minimumSpace(), recovery);
        journal = new Journal(context, state, writer, new DiskMonitor(context, settings, folder));
        deliveredOffsets = new DeliveredOffsets(state);
        positions = new FilePositions(journal, state.positions(), deliveredOffsets);
        reading = new Mutex(context.scheduler());
        reader = new BacklogReader(writer.segments(), state.delivered());
        writtenUntil = state.nextEvent();
        unbufferedEvents = state.backlog();
        restorePrepared(state);
    }

    /** Reads the events of the prepared transactions back into them. */
    private synchronized void restorePrepared(LogState state) throws IOException {
        for (LogRecord.Prepare prepare : state.prepared()) {
            addPrepared(prepare.sink(), List.of());
            reader.extract(prepare.events(), batches -> addPrepared(prepare.sink(), batches));
        }
        List<BufferedBatch> restored =
                preparedBatches().values().stream().flatMap(Collection::stream).toList();
        unbufferedEvents -= BufferedBatch.countEvents(restored);
        bufferedUntil = reader.first();
        deliveredOffsets.buffered(restored, bufferedUntil);
    }

    static FileQueue open(ChannelContext context, FileChannelSettings settings) throws IOException {
        FolderLock lock = FolderLock.acquire(context.folder());
        try {
            FileQueue queue = new FileQueue(context, settings, lock);
            queue.journal.start(queue);
            return queue;
        } catch (IOException | RuntimeException e) {
            lock.close();
            throw e;
        }
    }

    @Override
    public boolean isDurable() {
        return true;
    }

    @Override
    public SourcePositions positions() {
        return positions;
    }

    @Override
    public SinkProgress progress() {
        return journal;
    }

    @Override
    public synchronized long size() {
        return super.size() + unbufferedEvents;
    }

    @Override
    public boolean awaitRoom(int events, long weight, Duration wait) throws InterruptedException {
        Deadline deadline = context.scheduler().deadline(wait);
        return super.awaitRoom(events, weight, wait) && journal.awaitRoom(withinBudget(MAX_JOURNAL_WEIGHT), deadline);
    }

    /** Lowers a limit in bytes to a quarter of the channel's share of memory. */
    private long withinBudget(long weight) {
        return Math.min(weight, memory.share() / 4);
    }

    @Override
    protected void accept(String source, Batch batch) {
        Span span = batch.span();
        for (Batch part : span == null ? List.of(batch) : positions.accept(source, batch, span)) {
            unbufferedEvents += part.size();
            // The journal's thread needs this monitor to report the write, so the batch is noted before it counts as
            // written.
            deliveredOffsets.put(journal.put(source, part));
        }
    }

    @Override
    public boolean sync(Duration wait) throws InterruptedException {
        return journal.awaitPuts(wait);
    }

    /** Has the positions written to the checkpoint file, where other processes can read them. */
    void checkpointSoon() {
        journal.checkpointSoon();
    }

    @Override
    public synchronized void written(List<BufferedBatch> batches) {
        for (BufferedBatch batch : batches) {
            writtenUntil = batch.end();
            if (batch.number() == bufferedUntil && waitingWeight() < withinBudget(MAX_WAITING_WEIGHT)) {
                buffer(List.of(batch), batch.end());
            }
        }
        notifyAll();
    }

    private void buffer(List<BufferedBatch> batches, long until) {
        bufferedUntil = until;
        unbufferedEvents -= BufferedBatch.countEvents(batches);
        deliveredOffsets.buffered(batches, until);
        batches.forEach(this::enqueue);
    }

    @Override
    protected boolean canLoad() {
        return bufferedUntil < writtenUntil;
    }

    @Override
    protected void load() throws IOException, InterruptedException {
        BacklogReader.Chunk chunk;
        try (Mutex held = reading.acquire()) {
            long from;
            long end;
            synchronized (this) {
                // Another sink may have filled the buffer while this one waited for the reader.
                if (!needsLoad()) {
                    return;
                }
                from = bufferedUntil;
                end = writtenUntil;
            }
            chunk = reader.read(from, end);
            synchronized (this) {
                buffer(chunk.batches(), chunk.next());
            }
        }
        if (chunk.loss() != null) {
            skip(chunk.loss());
        }
    }

    /** Reports events that are lost to damage, and commits them so that the channel can go on. */
    private void skip(BacklogReader.Loss loss) throws IOException, InterruptedException {
        context.counter(Metric.LOST_EVENTS).inc(loss.events());
        String kept = loss.segment() == null ? "" : folder.keepDamaged(loss.segment());
        LOG.error("Channel {} is damaged: {}.{} The rest goes on", context.name(), loss.describe(), kept);
        synchronized (this) {
            unbufferedEvents -= loss.events();
            notifyAll();
        }
        journal.commit(
                NO_SINK, Progress.NONE, List.of(new OffsetRanges.Range(loss.from(), loss.to())), false, () -> {});
    }

    @Override
    public void deleting(Segment segment) throws IOException {
        try (Mutex held = reading.acquire()) {
            reader.release(segment);
        }
    }

    @Override
    public synchronized SinkTransaction transaction(String sink) {
        return new Transaction(sink) {
            @Override
            public void prepare(Progress progress) throws IOException, InterruptedException {
                OffsetRanges events;
                synchronized (FileQueue.this) {
                    holdAsPrepared();
                    events = BufferedBatch.numbers(batches());
                }
                journal.append(new LogRecord.Prepare(sink, progress, events), () -> {});
            }

            @Override
            public void abort() throws IOException, InterruptedException {
                journal.append(new LogRecord.Abort(sink), this::returnAll);
            }

            @Override
            public void commit(Progress progress) throws IOException, InterruptedException {
                OffsetRanges events;
                boolean prepared;
                synchronized (FileQueue.this) {
                    events = BufferedBatch.numbers(batches());
                    prepared = isPrepared();
                }
                journal.commit(sink, progress, events.ranges(), prepared, this::committed);
            }

            private void committed() {
                synchronized (FileQueue.this) {
                    deliveredOffsets.committed(batches());
                    release();
                }
            }

            @Override
            public boolean needsCommit() {
                return super.needsCommit() || !journal.isDiskReady();
            }
        };
    }

    @Override
    public void close() throws IOException {
        if (!markClosed()) {
            return;
        }
        releaseSpills();
        try (folderLock) {
            journal.close();
        } finally {
            try (Mutex held = reading.acquire()) {
                reader.close();
            }
            folder.otherWritable().forEach(Ownership::inheritBelow);
        }
    }
}
