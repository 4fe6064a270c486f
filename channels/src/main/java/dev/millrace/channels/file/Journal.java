package dev.millrace.channels.file;

import dev.millrace.api.Batch;
import dev.millrace.api.Failures;
import dev.millrace.api.Metric;
import dev.millrace.api.channel.ChannelContext;
import dev.millrace.api.channel.UnsavedEventsException;
import dev.millrace.channels.BufferedBatch;
import dev.millrace.channels.OffsetRanges;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The write side of a file channel. Callers queue changes; one thread writes all that are queued and forces them with
 * one sync. A write that fails is tried again in a new segment, for as long as it takes.
 *
 * <p>Everything that callers see is guarded by the channel's lock. Only the thread changes the state, so it reads that
 * without the lock.
 */
final class Journal {
    private static final Logger LOG = LoggerFactory.getLogger(Journal.class);
    private static final Duration RECHECK = Duration.ofMillis(500);
    private static final Duration LAST_WRITES = Duration.ofSeconds(3);
    private static final long WORTH_FREEING = 1 << 20;

    /** What the journal tells the read side. */
    interface Listener {
        /** Events are on disk. Called with the lock held. */
        void written(BufferedBatch events);

        /** A segment is about to be deleted. Called without the lock. */
        void deleting(Segment segment) throws IOException;
    }

    /** A record without events, made when its turn comes from the events that are delivered by then. */
    private static final class Change {
        final Function<OffsetRanges, LogRecord> record;
        final Runnable whenStored;
        boolean stored;

        Change(Function<OffsetRanges, LogRecord> record, Runnable whenStored) {
            this.record = record;
            this.whenStored = whenStored;
        }
    }

    private final ChannelContext context;
    private final Object lock;
    private final Listener listener;
    private final LogState state;
    private final List<Segment> segments;
    private final LogWriter writer;
    private final DiskSpace space;
    private final Deque<BufferedBatch> puts = new ArrayDeque<>();
    private final Deque<Change> changes = new ArrayDeque<>();
    private long queuedEvents;
    private long queuedWeight;
    private long putsWritten;
    private boolean hasSpace;
    private boolean failing;
    private boolean closing;
    private boolean ended;

    Journal(ChannelContext context, FileChannelSettings settings, Recovery recovery, Object lock, Listener listener)
            throws IOException {
        this.context = context;
        this.lock = lock;
        this.listener = listener;
        state = recovery.state();
        segments = new ArrayList<>(recovery.segments());
        LogFolder folder = new LogFolder(context.folder(), settings.framing());
        writer = new LogWriter(folder, settings.segmentSize(), recovery.nextSegment());
        space = new DiskSpace(folder, settings.minimumSpace());
        hasSpace = true;
        checkSpace();
    }

    void start() {
        context.scheduler().start("channel " + context.name(), this::run);
    }

    /** What is on disk. */
    LogState state() {
        return state;
    }

    List<Segment> segments() {
        return segments;
    }

    long queuedEvents() {
        return queuedEvents;
    }

    long queuedWeight() {
        return queuedWeight;
    }

    boolean admitsEvents() {
        return hasSpace && !failing;
    }

    void put(BufferedBatch events) {
        puts.addLast(events);
        queuedEvents += events.size();
        queuedWeight += events.weight();
        lock.notifyAll();
    }

    boolean awaitPuts(Duration wait) throws InterruptedException {
        long all = putsWritten + puts.size();
        return context.scheduler().deadline(wait).await(lock, () -> putsWritten >= all);
    }

    /**
     * Queues a record, and waits until it is on disk.
     *
     * @param record may add to the delivered events that it is given
     * @param whenStored runs under the lock, together with the change of the state
     */
    void store(Function<OffsetRanges, LogRecord> record, Runnable whenStored, Duration wait)
            throws IOException, InterruptedException {
        Change change = new Change(record, whenStored);
        changes.addLast(change);
        lock.notifyAll();
        context.scheduler().deadline(wait).await(lock, () -> change.stored || ended);
        if (!change.stored) {
            throw new IOException(
                    "channel " + context.name() + (ended ? " is closed" : " cannot write to " + context.folder()));
        }
    }

    private void run() {
        try (writer) {
            while (step()) {
                checkSpace();
            }
            writer.checkpoint(state);
        } catch (IOException | InterruptedException e) {
            LOG.warn(
                    "Channel {} did not close cleanly, and will recover at the next start: {}",
                    context.name(),
                    Failures.describe(e));
        } finally {
            synchronized (lock) {
                ended = true;
                lock.notifyAll();
            }
        }
    }

    /** Writes one group, and says whether to go on. */
    private boolean step() throws InterruptedException {
        List<BufferedBatch> events;
        List<Change> others;
        boolean last;
        synchronized (lock) {
            context.scheduler()
                    .deadline(RECHECK)
                    .await(
                            lock,
                            () -> closing
                                    || !changes.isEmpty()
                                    || (!puts.isEmpty() && (hasSpace || !failing))
                                    || (!failing && writer.needsSegment()));
            last = closing;
            // After a failure events wait for space, so that they do not use up what the commits need to free some.
            events = hasSpace || !failing || last ? List.copyOf(puts) : List.of();
            others = List.copyOf(changes);
        }
        try {
            boolean allDelivered = !hasSpace && state.backlog() == 0 && writer.bytesInSegment() > WORTH_FREEING;
            if (writer.needsSegment() || allDelivered) {
                Segment segment = writer.begin(state);
                synchronized (lock) {
                    segments.add(segment);
                }
            }
            write(events, others);
            deleteConsumed();
            setFailing(failing && !hasSpace, null);
        } catch (IOException e) {
            writer.abandon();
            setFailing(true, e);
            context.scheduler().sleep(last ? Duration.ZERO : RECHECK);
        }
        return !last;
    }

    private void write(List<BufferedBatch> events, List<Change> others) throws IOException {
        if (events.isEmpty() && others.isEmpty()) {
            return;
        }
        List<LogWriter.Entry> entries = new ArrayList<>();
        OffsetRanges delivered = state.delivered().copy();
        others.forEach(change -> entries.add(new LogWriter.Entry(change.record.apply(delivered), null)));
        long firstEvent = state.nextEvent();
        long number = firstEvent;
        for (BufferedBatch held : events) {
            entries.add(new LogWriter.Entry(
                    new LogRecord.Events(
                            number, held.size(), held.source(), held.batch().span()),
                    held.batch()));
            number += held.size();
        }
        writer.append(state.sequence(), entries);

        synchronized (lock) {
            entries.forEach(entry -> state.apply(state.sequence() + 1, entry.record()));
            for (Change change : others) {
                changes.removeFirst();
                change.whenStored.run();
                change.stored = true;
            }
            number = firstEvent;
            for (BufferedBatch held : events) {
                puts.removeFirst();
                putsWritten++;
                queuedEvents -= held.size();
                queuedWeight -= held.weight();
                listener.written(new BufferedBatch(held.source(), held.batch(), held.weight(), number));
                number += held.size();
            }
            lock.notifyAll();
        }
    }

    private void deleteConsumed() throws IOException {
        List<Segment> consumed = IntStream.range(0, segments.size() - 1)
                .filter(i -> state.delivered().nextMissing(segments.get(i).firstEvent())
                        >= segments.get(i + 1).firstEvent())
                .mapToObj(segments::get)
                .toList();
        if (!consumed.isEmpty()) {
            writer.checkpoint(state);
        }
        for (Segment segment : consumed) {
            synchronized (lock) {
                segments.remove(segment);
            }
            listener.deleting(segment);
            segment.framing().delete(segment.folder());
        }
    }

    private void checkSpace() {
        boolean now = space.admitsEvents();
        context.trouble(
                failing
                        ? "it cannot write to " + context.folder()
                        : now ? "" : "its disk has less than minimumRequiredSpace free");
        if (now != hasSpace) {
            if (now) {
                LOG.info("Channel {} has disk space again", context.name());
            } else {
                LOG.warn(
                        "Channel {} takes no new events until {} has minimumRequiredSpace free; it keeps draining",
                        context.name(),
                        context.folder());
            }
            synchronized (lock) {
                hasSpace = now;
                lock.notifyAll();
            }
        }
    }

    private void setFailing(boolean now, @Nullable IOException failure) {
        if (failure != null) {
            context.counter(Metric.PUT_ERRORS).inc();
            if (!failing) {
                LOG.error("Channel {} cannot write, and keeps trying: {}", context.name(), Failures.describe(failure));
            }
            try {
                space.spendReserve();
            } catch (IOException e) {
                LOG.debug("The reserve cannot be freed", e);
            }
        }
        if (now != failing) {
            synchronized (lock) {
                failing = now;
                lock.notifyAll();
            }
        }
    }

    /** Writes what is queued, if the disk lets it. Call it without the lock. */
    void close() throws IOException {
        synchronized (lock) {
            closing = true;
            lock.notifyAll();
            try {
                context.scheduler().deadline(LAST_WRITES).await(lock, () -> ended);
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
}
