package dev.millrace.plugins.flume;

import dev.millrace.api.Batch;
import dev.millrace.api.Batches;
import dev.millrace.api.Deadline;
import dev.millrace.api.Threads;
import dev.millrace.api.source.SourceContext;
import dev.millrace.api.source.SourceReader;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.flume.ChannelException;
import org.apache.flume.Event;
import org.apache.flume.EventDeliveryException;
import org.apache.flume.PollableSource;
import org.apache.flume.channel.ChannelProcessor;
import org.apache.flume.channel.ReplicatingChannelSelector;
import org.apache.flume.lifecycle.LifecycleState;
import org.slf4j.LoggerFactory;

/**
 * Runs a Flume source on a thread of its own. As in Flume, its call to the channel processor returns once the events
 * are in the channels, and throws if they stay full.
 */
final class FlumeSource implements SourceReader {
    private static final Duration WAIT = Duration.ofMillis(100);
    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(3);

    private record Put(List<Batch> events, CompletableFuture<Boolean> accepted) {}

    private final org.apache.flume.Source plugin;
    private final SourceContext context;
    private final BlockingQueue<Put> arrived = new LinkedBlockingQueue<>();
    private final List<Put> unsynced = new ArrayList<>();
    private final CountDownLatch stopping = new CountDownLatch(1);
    private final CompletableFuture<Boolean> closed = new CompletableFuture<>();
    private final FutureTask<Boolean> pluginThread =
            new FutureTask<>(() -> FlumeBridge.inPluginContext(this::runPlugin));

    FlumeSource(org.apache.flume.Source plugin, SourceContext context) {
        this.plugin = plugin;
        this.context = context;
        plugin.setName(context.name());
        plugin.setChannelProcessor(new Processor());
        Threads.daemon("plugin " + context.name(), pluginThread).start();
    }

    private boolean runPlugin() throws IOException, InterruptedException {
        try {
            plugin.start();
            if (plugin.getLifecycleState() == LifecycleState.ERROR) {
                throw new IOException("the plugin did not start");
            }
            if (plugin instanceof PollableSource pollable) {
                long idleRounds = 0;
                while (!stopping.await(
                        Math.min(
                                idleRounds * pollable.getBackOffSleepIncrement(),
                                pollable.getMaxBackOffSleepInterval()),
                        TimeUnit.MILLISECONDS)) {
                    idleRounds = process(pollable) ? 0 : idleRounds + 1;
                }
            }
            stopping.await();
            return true;
        } finally {
            plugin.stop();
        }
    }

    /** A failure does not restart the plugin, which would lose its place. */
    private boolean process(PollableSource pollable) {
        try {
            boolean ready = pollable.process() == PollableSource.Status.READY;
            context.trouble("");
            return ready;
        } catch (EventDeliveryException | RuntimeException e) {
            context.trouble("the plugin threw " + e.getClass().getName());
            LoggerFactory.getLogger(FlumeSource.class).debug("The failure in full", e);
            return false;
        }
    }

    @Override
    public boolean poll() throws IOException, InterruptedException {
        Put next = arrived.poll(unsynced.isEmpty() ? WAIT.toMillis() : 0, TimeUnit.MILLISECONDS);
        for (; next != null; next = arrived.poll()) {
            if (context.offer(next.events(), Duration.ZERO)) {
                unsynced.add(next);
            } else {
                next.accepted().complete(false);
            }
        }
        hold();
        if (pluginThread.isDone()) {
            try {
                pluginThread.get();
            } catch (ExecutionException e) {
                throw new IOException(e.getCause());
            }
        }
        return true;
    }

    @Override
    public void hold() throws IOException, InterruptedException {
        if (!unsynced.isEmpty() && context.flush(WAIT)) {
            unsynced.forEach(put -> put.accepted().complete(true));
            unsynced.clear();
        }
    }

    @Override
    public void stop() throws IOException, InterruptedException {
        stopping.countDown();
        Deadline deadline = Deadline.in(STOP_TIMEOUT);
        while (!pluginThread.isDone() && !deadline.hasPassed()) {
            poll();
        }
    }

    @Override
    public void close() {
        stopping.countDown();
        closed.complete(true);
    }

    private final class Processor extends ChannelProcessor {
        Processor() {
            super(new ReplicatingChannelSelector());
        }

        @Override
        public void processEvent(Event event) {
            processEventBatch(List.of(event));
        }

        @Override
        public void processEventBatch(List<Event> events) {
            Batches batches = new Batches(context.clock().millis(), Long.MAX_VALUE);
            events.forEach(event -> EventCopies.add(event, batches.current()));
            Put put = new Put(batches.finish(), new CompletableFuture<>());
            arrived.add(put);
            while (!put.accepted().isDone() && !closed.isDone()) {
                put.accepted()
                        .copy()
                        .completeOnTimeout(false, WAIT.toMillis(), TimeUnit.MILLISECONDS)
                        .join();
            }
            if (!put.accepted().getNow(false)) {
                throw new ChannelException("the channels of " + context.name() + " are full or closed");
            }
        }
    }
}
