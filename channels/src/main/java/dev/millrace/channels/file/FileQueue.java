package dev.millrace.channels.file;

import dev.millrace.api.Batch;
import dev.millrace.api.Deadline;
import dev.millrace.api.Failures;
import dev.millrace.api.Metric;
import dev.millrace.api.Position;
import dev.millrace.api.Span;
import dev.millrace.api.channel.ChannelContext;
import dev.millrace.api.channel.EventQueue;
import dev.millrace.api.channel.SinkProgress;
import dev.millrace.api.channel.SinkTransaction;
import dev.millrace.api.channel.SourcePositions;
import dev.millrace.api.sink.Progress;
import dev.millrace.channels.BufferedBatch;
import dev.millrace.channels.EventBuffer;
import dev.millrace.channels.Limits;
import dev.millrace.channels.PositionTable;
import dev.millrace.storage.FolderLock;
import dev.millrace.storage.LocalFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An open file channel. Sinks see only events that are on disk. While they keep up, they get them from memory as the
 * journal writes them; when they fall behind, they read them back.
 *
 * <p>{@code this} guards all fields but the cursor, which guards itself and is locked first.
 */
final class FileQueue implements EventQueue, SourcePositions, SinkProgress, Journal.Listener {
    private static final Logger LOG = LoggerFactory.getLogger(FileQueue.class);
    private static final long MAX_QUEUED = 8 << 20;
    private static final long MAX_SHELVED = 16 << 20;
    private static final Duration ADOPTION = Duration.ofSeconds(30);
    private static final Duration UNTIL_CLOSED = Duration.ofDays(36_500);

    /** The sink under whose name events that damage took are written off. No sink's name is empty. */
    private static final String WRITE_OFF = "";

    private final ChannelContext context;
    private final Limits limits;
    private final FolderLock folderLock;
    private final Journal journal;
    private final PositionTable accepted;
    private final EventBuffer shelf;
    private final EventCursor cursor = new EventCursor();

    /** Every event below this number is delivered, lost or on the shelf. */
    private long shelvedUntil;

    private boolean closed;

    private FileQueue(ChannelContext context, FileChannelSettings settings, FolderLock folderLock) throws IOException {
        this.context = context;
        this.folderLock = folderLock;
        limits = settings.limits();
        shelf = new EventBuffer(context);
        Recovery recovery = Recovery.of(
                new LogFolder(context.folder(), settings.framing()),
                damage -> LOG.error("Channel {} is damaged: {}", context.name(), damage));
        accepted = recovery.state().ledger().copy();
        shelvedUntil = recovery.state().delivered().low();
        journal = new Journal(context, settings, recovery, this, this);
    }

    static EventQueue open(ChannelContext context, FileChannelSettings settings) throws IOException {
        FolderLock lock = FolderLock.acquire(context.folder());
        try {
            FileQueue queue = new FileQueue(context, settings, lock);
            queue.journal.start();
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
    public long capacity() {
        return limits.capacity();
    }

    @Override
    public synchronized long size() {
        return journal.state().backlog() + journal.queuedEvents();
    }

    @Override
    public Duration keepAlive() {
        return limits.keepAlive();
    }

    @Override
    public synchronized boolean awaitRoom(int events, long weight, Duration wait) throws InterruptedException {
        shelf.pace(this, weight, wait);
        return context.scheduler()
                .deadline(wait)
                .await(
                        this,
                        () -> journal.admitsEvents()
                                && journal.queuedWeight() < Math.min(MAX_QUEUED, context.memoryShare() / 4)
                                && shelf.fits(size(), events, limits.capacity()));
    }

    @Override
    public synchronized void put(String source, Batch batch) {
        if (closed) {
            throw new IllegalStateException("channel " + context.name() + " is closed");
        }
        Span span = batch.span();
        List<Batch> parts =
                span == null || batch.size() == 0 ? List.of(batch) : accepted.uncovered(source, batch, span);
        parts.forEach(part -> journal.put(new BufferedBatch(source, part, -1)));
        if (span != null) {
            accepted.advance(source, span);
        }
    }

    @Override
    public synchronized boolean sync(Duration wait) throws InterruptedException {
        return journal.awaitPuts(wait);
    }

    @Override
    public synchronized Optional<List<Position>> of(String source) {
        return accepted.positions(source);
    }

    @Override
    public synchronized void register(String source, List<Position> positions)
            throws IOException, InterruptedException {
        journal.store(
                delivered -> new LogRecord.Adoption(source, positions),
                () -> accepted.adopt(source, positions),
                ADOPTION);
    }

    @Override
    public synchronized void unregister(String source) throws IOException, InterruptedException {
        journal.store(delivered -> new LogRecord.Departure(source), () -> accepted.forget(source), ADOPTION);
    }

    @Override
    public synchronized long safeOffset(String source, String stream) {
        return journal.state().ledger().offset(source, stream);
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
        new FileTaker(sink, shelf.new Hand()).record(next);
    }

    @Override
    public synchronized Map<String, Progress> all() {
        return Map.copyOf(journal.state().progress());
    }

    @Override
    public synchronized SinkTransaction transaction(String sink) {
        return new FileTaker(sink, shelf.newHand());
    }

    @Override
    public synchronized void written(BufferedBatch events) {
        if (events.number() == shelvedUntil
                && shelf.waitingWeight() < Math.min(MAX_SHELVED, context.memoryShare() / 4)) {
            shelf.add(events);
            shelvedUntil = events.end();
        }
    }

    @Override
    public void deleting(Segment segment) throws IOException {
        synchronized (cursor) {
            cursor.leave(segment);
        }
    }

    private boolean hasUnshelved() {
        shelvedUntil = journal.state().delivered().nextMissing(shelvedUntil);
        return shelvedUntil < journal.state().nextEvent();
    }

    /** Puts the next record from the disk on the shelf, unless another sink has just done so. */
    private void readBack() throws IOException, InterruptedException {
        EventCursor.Place place;
        EventCursor.Found found;
        synchronized (cursor) {
            synchronized (this) {
                if (closed || shelf.hasWaiting() || !hasUnshelved()) {
                    return;
                }
                place = EventCursor.Place.of(
                        shelvedUntil, journal.segments(), journal.state().nextEvent());
            }
            found = readAt(place);
            synchronized (this) {
                BufferedBatch events = found.events();
                shelvedUntil = events == null ? found.lostUntil() : events.end();
                if (events != null) {
                    events.without(journal.state().delivered()).forEach(shelf::add);
                }
                notifyAll();
            }
        }
        if (found.lostUntil() > place.event()) {
            writeOff(place, found.lostUntil());
        }
    }

    private EventCursor.Found readAt(EventCursor.Place place) throws IOException {
        try {
            return cursor.read(place);
        } catch (IOException e) {
            // An error such as a lack of descriptors is no damage. The next read must not skip what this one passed.
            cursor.close();
            throw e;
        }
    }

    private synchronized void writeOff(EventCursor.Place place, long until) throws IOException, InterruptedException {
        long lost = journal.state().delivered().countMissing(place.event(), until);
        context.counter(Metric.LOST_EVENTS).inc(lost);
        LOG.error(
                "Channel {} is damaged: {}.{} The rest goes on",
                context.name(),
                place.describeLoss(lost),
                keepAside(place.segment()));
        journal.store(
                delivered -> {
                    delivered.add(place.event(), until);
                    return new LogRecord.Commit(WRITE_OFF, Progress.NONE, delivered.copy());
                },
                () -> {},
                UNTIL_CLOSED);
    }

    /** By a second name, which needs no space. */
    private String keepAside(@Nullable Segment segment) {
        if (segment == null || Files.notExists(segment.file())) {
            return "";
        }
        Path kept = context.folder().resolve("damaged").resolve(segment.folder().getFileName() + ".cq4");
        try {
            LocalFiles.createPrivateFolder(LocalFiles.parent(kept));
            if (Files.notExists(kept)) {
                Files.createLink(kept, segment.file());
            }
            return " The file is kept as " + kept + ".";
        } catch (IOException e) {
            return " The file cannot be kept: " + Failures.describe(e) + ".";
        }
    }

    @Override
    public void close() throws IOException {
        synchronized (this) {
            if (closed) {
                return;
            }
            closed = true;
        }
        try (folderLock) {
            journal.close();
        } finally {
            context.memory().holds(0);
            synchronized (cursor) {
                cursor.close();
            }
        }
    }

    private final class FileTaker implements SinkTransaction {
        private final String sink;
        private final EventBuffer.Hand hand;

        FileTaker(String sink, EventBuffer.Hand hand) {
            this.sink = sink;
            this.hand = hand;
        }

        @Override
        public @Nullable Batch take(int max, Duration wait) throws IOException, InterruptedException {
            Deadline deadline = context.scheduler().deadline(wait);
            while (true) {
                synchronized (FileQueue.this) {
                    if (!deadline.await(FileQueue.this, () -> !closed && (shelf.hasWaiting() || hasUnshelved()))) {
                        return null;
                    }
                    if (shelf.hasWaiting()) {
                        FileQueue.this.notifyAll();
                        return hand.take(max);
                    }
                }
                readBack();
            }
        }

        @Override
        public void commit(Progress progress) throws IOException, InterruptedException {
            synchronized (FileQueue.this) {
                store(progress, List.copyOf(hand.taken()), hand::release);
            }
        }

        void record(Progress progress) throws IOException, InterruptedException {
            synchronized (FileQueue.this) {
                store(progress, List.of(), () -> {});
            }
        }

        private void store(Progress progress, List<BufferedBatch> taken, Runnable whenStored)
                throws IOException, InterruptedException {
            journal.store(
                    delivered -> {
                        taken.forEach(held -> delivered.add(held.number(), held.end()));
                        return new LogRecord.Commit(sink, progress, delivered.copy());
                    },
                    whenStored,
                    UNTIL_CLOSED);
        }

        @Override
        public boolean needsCommit() {
            synchronized (FileQueue.this) {
                return shelf.isPressed(context.memoryShare()) || !journal.admitsEvents();
            }
        }

        @Override
        public int requeue(int events) {
            synchronized (FileQueue.this) {
                FileQueue.this.notifyAll();
                return hand.putBack(events);
            }
        }

        @Override
        public void rollback() {
            synchronized (FileQueue.this) {
                hand.putBack();
                FileQueue.this.notifyAll();
            }
        }
    }
}
