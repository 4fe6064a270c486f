package dev.millrace.channels.file;

import dev.millrace.api.Batch;
import dev.millrace.api.Failures;
import dev.millrace.api.Metric;
import dev.millrace.api.Numbers;
import dev.millrace.api.channel.ChannelContext;
import dev.millrace.api.channel.FlumeBacklog;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Copies Flume's backlog into an open channel, on a thread of its own, while the sinks drain the channel. It works as a replayable
 * source does: each batch is stored together with its position in Flume's log, so after a crash the copy goes on from there.
 */
final class FlumeImport implements FlumeBacklog.Listener {
    private static final Logger LOG = LoggerFactory.getLogger(FlumeImport.class);
    private static final int MAX_BATCH_EVENTS = 10_000;
    private static final Duration POLL_INTERVAL = Duration.ofMillis(20);
    private static final Duration RETRY_INTERVAL = Duration.ofSeconds(5);

    private final ChannelContext context;
    private final FileQueue queue;
    private final FlumeFolders folders;

    /** The events that are only in Flume's logs. */
    private long remaining;

    private boolean finished;
    private boolean stopped;
    private volatile boolean foundDamage;

    private FlumeImport(ChannelContext context, FileQueue queue, FlumeFolders folders) {
        this.context = context;
        this.queue = queue;
        this.folders = folders;
    }

    /** Starts the copy, or fails if the logs cannot be read. */
    static FlumeImport start(ChannelContext context, FileQueue queue, FlumeLogs logs) throws IOException {
        FlumeImport started = new FlumeImport(context, queue, logs.folders());
        FlumeBacklog backlog = logs.open(started);
        started.count(backlog);
        LOG.info(
                "Channel {} takes over {} that Flume has left in {}. Its sources wait until that is done",
                context.name(),
                Numbers.count(backlog.remaining(), "event"),
                logs.folders());
        context.scheduler().start("Flume's backlog of " + context.name(), () -> started.run(backlog));
        return started;
    }

    /** Counts the undelivered events in the channel and in Flume's logs. */
    synchronized long size() {
        return queue.size() + remaining;
    }

    /** Waits until every event is in the channel, and returns false if the time ran out first. */
    synchronized boolean awaitFinished(Duration wait) throws InterruptedException {
        return context.scheduler().await(this, () -> finished, wait);
    }

    synchronized boolean isFinished() {
        return finished;
    }

    /** Makes sure that nothing more is put into the channel. */
    synchronized void stop() {
        stopped = true;
        notifyAll();
    }

    private void run(FlumeBacklog first) {
        try {
            boolean ended = attempt(() -> first);
            while (!ended && pause()) {
                ended = attempt(this::reopen);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private interface Opening {
        FlumeBacklog open() throws IOException;
    }

    /** Returns false if the copy has failed, and must be tried again. */
    private boolean attempt(Opening opening) throws InterruptedException {
        try (FlumeBacklog backlog = opening.open()) {
            if (copy(backlog)) {
                finish();
            }
            return true;
        } catch (IOException | RuntimeException e) {
            LOG.error(
                    "Channel {} cannot read Flume's backlog, and keeps trying: {}",
                    context.name(),
                    Failures.describe(e));
            return false;
        }
    }

    private FlumeBacklog reopen() throws IOException {
        List<FlumeBacklog.Log> logs =
                folders.logs(queue.positions().of(FlumeFolders.SOURCE).orElse(List.of()));
        if (logs.isEmpty()) {
            throw new IOException("its logs are gone from " + folders
                    + ". Put them back, or restart the agent to go on without them");
        }
        return folders.open(logs, this);
    }

    /** Returns false if it was stopped first. */
    private boolean copy(FlumeBacklog backlog) throws IOException, InterruptedException {
        int maxEvents = (int) Math.max(1, Math.min(MAX_BATCH_EVENTS, queue.capacity() / 2));
        for (Batch batch; (batch = backlog.next(maxEvents, context.clock().millis())) != null; ) {
            // An empty channel takes a batch even below minimumRequiredSpace. Flume's logs may be what fills the disk,
            // and
            // they can go only when all of their events have passed through.
            boolean hasRoom = batch.size() == 0;
            while (!hasRoom && !isStopped()) {
                hasRoom = queue.size() == queue.preparedSize()
                        || queue.awaitRoom(batch.size(), batch.weight(), POLL_INTERVAL);
            }
            synchronized (this) {
                if (stopped) {
                    return false;
                }
                queue.put(FlumeFolders.SOURCE, batch);
                count(backlog);
            }
        }
        return true;
    }

    private synchronized void count(FlumeBacklog backlog) {
        remaining = backlog.remaining();
    }

    private void finish() throws InterruptedException {
        while (!queue.sync(POLL_INTERVAL)) {
            if (isStopped()) {
                return;
            }
        }
        queue.checkpointSoon();
        LOG.info(
                "Channel {} has taken over Flume's backlog. {}",
                context.name(),
                foundDamage
                        ? "Some of it was damaged, and Flume's logs have the only copy of that"
                        : folders.whatCanGo());
        synchronized (this) {
            finished = true;
            notifyAll();
        }
    }

    private synchronized boolean isStopped() {
        return stopped;
    }

    /** Returns false if it was stopped meanwhile. */
    private synchronized boolean pause() throws InterruptedException {
        return !context.scheduler().await(this, () -> stopped, RETRY_INTERVAL);
    }

    @Override
    public void warning(String message) {
        LOG.warn("Flume's backlog of channel {}: {}", context.name(), message);
    }

    @Override
    public void damage(String message, long events) {
        foundDamage = true;
        context.counter(Metric.LOST_EVENTS).inc(events);
        LOG.error("Flume's backlog of channel {} is damaged: {}. The rest goes on", context.name(), message);
    }
}
