package dev.millrace.plugins.flume;

import dev.millrace.api.Batch;
import dev.millrace.api.BatchBuilder;
import dev.millrace.api.Context;
import dev.millrace.api.sink.SinkWriter;
import java.io.IOException;
import org.apache.flume.Event;
import org.apache.flume.Transaction;
import org.apache.flume.channel.AbstractChannel;
import org.jspecify.annotations.Nullable;

/**
 * Lets a Flume sink take each batch through a channel that holds only that batch.
 *
 * <p>A sink throws both for a destination that is down and for an event that it cannot handle. A failure counts as the
 * event's if it began as an unchecked exception and names no I/O. The events are then tried one by one.
 */
final class FlumeSink implements SinkWriter {
    private final org.apache.flume.Sink plugin;
    private final Context context;
    private final OneBatch channel = new OneBatch();

    FlumeSink(org.apache.flume.Sink plugin, Context context) throws IOException {
        this.plugin = plugin;
        this.context = context;
        plugin.setName(context.name());
        plugin.setChannel(channel);
        FlumeBridge.run(plugin::start);
    }

    @Override
    public void write(Batch batch) throws IOException {
        channel.batch = batch;
        channel.committed = 0;
        int suspectUntil = 0;
        while (channel.committed < batch.size()) {
            int before = channel.committed;
            channel.next = before;
            channel.limit = before < suspectUntil ? before + 1 : batch.size();
            channel.furthest = before;
            try {
                FlumeBridge.inPluginContext(plugin::process);
            } catch (Exception | StackOverflowError e) {
                if (channel.furthest == channel.committed || !isAboutAnEvent(e)) {
                    throw new IOException(e);
                }
                if (channel.furthest == channel.committed + 1) {
                    context.deadLetter(
                            batch.slice(channel.committed, ++channel.committed), FlumeBridge.reason(root(e)));
                }
                suspectUntil = Math.max(suspectUntil, channel.furthest);
                continue;
            }
            if (channel.committed == before) {
                throw new IOException("the plugin committed no event");
            }
        }
    }

    private static boolean isAboutAnEvent(Throwable failure) {
        Throwable root = root(failure);
        return root instanceof StackOverflowError
                || (root instanceof RuntimeException
                        && !root.getClass()
                                .getSimpleName()
                                .matches(".*(Flume|Channel|Connect|Timeout|Unavailable|Network|IllegalState).*"));
    }

    private static Throwable root(Throwable failure) {
        Throwable cause = failure.getCause();
        return cause == null || failure instanceof IOException ? failure : root(cause);
    }

    @Override
    public void close() throws IOException {
        FlumeBridge.run(plugin::stop);
    }

    private static final class OneBatch extends AbstractChannel implements Transaction {
        Batch batch = new BatchBuilder().build(0);
        int committed;
        int next;
        int furthest;
        int limit;

        @Override
        public @Nullable Event take() {
            if (next == limit) {
                return null;
            }
            furthest = Math.max(furthest, next + 1);
            return EventCopies.of(batch, next++);
        }

        @Override
        public void put(Event event) {
            throw new UnsupportedOperationException("a sink cannot put events");
        }

        @Override
        public Transaction getTransaction() {
            return this;
        }

        @Override
        public void begin() {}

        @Override
        public void commit() {
            committed = next;
        }

        @Override
        public void rollback() {
            next = committed;
        }

        @Override
        public void close() {}
    }
}
