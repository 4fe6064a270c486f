package dev.millrace.channels.file;

import dev.millrace.api.Batch;
import dev.millrace.api.Deadline;
import dev.millrace.api.channel.ChannelContext;
import dev.millrace.api.channel.EventQueue;
import dev.millrace.api.channel.SinkProgress;
import dev.millrace.api.channel.SinkTransaction;
import dev.millrace.api.channel.SourcePositions;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A file channel that has no room for its sources until a {@link FlumeImport} has finished, so that Flume's events come first. */
final class ImportingQueue implements EventQueue {
    private static final Logger LOG = LoggerFactory.getLogger(ImportingQueue.class);

    private final ChannelContext context;
    private final FileQueue queue;
    private final FlumeImport flume;

    /** The sources of which a batch has been dropped. A later one would move their position past it. */
    private final Set<String> deferred = ConcurrentHashMap.newKeySet();

    private ImportingQueue(ChannelContext context, FileQueue queue, FlumeImport flume) {
        this.context = context;
        this.queue = queue;
        this.flume = flume;
    }

    /** Opens a file channel, and begins to take over whatever Flume has left for it. */
    static EventQueue open(ChannelContext context, FileChannelSettings settings) throws IOException {
        Path folder = context.folder();
        boolean isNew = !Checkpoint.exists(folder);
        // The claim comes first, since a channel that has once been opened takes nothing unclaimed from the default
        // folder.
        if (isNew && FlumeLogs.find(settings.flume(), folder).isPending()) {
            settings.flume().claim(folder);
        }
        FileQueue queue = FileQueue.open(context, settings);
        try {
            FlumeLogs logs = FlumeLogs.find(
                    settings.flume(), folder, isNew, queue.positions().of(FlumeFolders.SOURCE));
            if (!logs.isPending()) {
                logs.notice().ifPresent(notice -> LOG.warn("Channel {}: {}", context.name(), notice));
                return queue;
            }
            settings.flume().claim(folder);
            return new ImportingQueue(context, queue, FlumeImport.start(context, queue, logs));
        } catch (IOException | RuntimeException e) {
            try (queue) {
                throw e;
            }
        }
    }

    @Override
    public long size() {
        return flume.size();
    }

    @Override
    public boolean awaitRoom(int events, long weight, Duration wait) throws InterruptedException {
        Deadline deadline = context.scheduler().deadline(wait);
        return flume.awaitFinished(wait) && queue.awaitRoom(events, weight, deadline.left());
    }

    /**
     * Only a stopping source puts events without having had room. If it can replay them, they are dropped, so that they do not
     * overtake the rest of Flume's. Its position stays before them, and it reads them again after the next start.
     */
    @Override
    public void put(String source, Batch batch) {
        if (batch.span() != null && (deferred.contains(source) || (batch.size() > 0 && !flume.isFinished()))) {
            deferred.add(source);
        } else {
            queue.put(source, batch);
        }
    }

    @Override
    public void close() throws IOException {
        flume.stop();
        queue.close();
    }

    @Override
    public boolean isDurable() {
        return queue.isDurable();
    }

    @Override
    public long capacity() {
        return queue.capacity();
    }

    @Override
    public long preparedSize() {
        return queue.preparedSize();
    }

    @Override
    public Duration keepAlive() {
        return queue.keepAlive();
    }

    @Override
    public boolean sync(Duration wait) throws InterruptedException {
        return queue.sync(wait);
    }

    @Override
    public SinkTransaction transaction(String sink) {
        return queue.transaction(sink);
    }

    @Override
    public SourcePositions positions() {
        return queue.positions();
    }

    @Override
    public SinkProgress progress() {
        return queue.progress();
    }
}
