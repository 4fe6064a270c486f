package dev.millrace.plugins.flume;

import dev.millrace.api.Batch;
import dev.millrace.api.BatchBuilder;
import dev.millrace.api.Context;
import dev.millrace.api.sink.Progress;
import dev.millrace.api.sink.SinkWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flume.ChannelException;
import org.apache.flume.Event;
import org.apache.flume.FlumeException;
import org.apache.flume.Transaction;
import org.apache.flume.channel.AbstractChannel;
import org.jspecify.annotations.Nullable;

/**
 * Lets a Flume sink take each batch through a channel that holds only that batch.
 *
 * <p>A Flume sink throws both when its destination is down and when it cannot handle an event. The first is an outage, which
 * the runtime retries, and the second makes a dead letter. The type of the root cause decides:
 *
 * <ul>
 *   <li>A checked exception, one of Flume's own or an {@link IllegalStateException} is an outage.
 *   <li>Any other unchecked exception of the JDK is the fault of an event, which is found by offering the events singly.
 *   <li>An unchecked exception of a library or of the plugin can mean either. The event is then a <em>suspect</em>: it
 *       becomes a dead letter only if the sink accepts another event and still refuses this one.
 * </ul>
 */
final class FlumeSink implements SinkWriter {
    /** An outage makes every event a suspect, so it is tested for after this many in a row. */
    private static final int MAX_SUSPECTS = 10;

    private final org.apache.flume.Sink plugin;
    private final Context context;
    private final OneBatch channel = new OneBatch();
    private final List<Batch> suspects = new ArrayList<>();
    private @Nullable Throwable lastFailure;
    private @Nullable Batch lastAccepted;

    FlumeSink(org.apache.flume.Sink plugin, Context context) throws IOException {
        this.plugin = plugin;
        this.context = context;
        plugin.setName(context.name());
        plugin.setChannel(channel);
        FlumeBridge.run(plugin::start);
    }

    @Override
    public void write(Batch batch) throws IOException {
        int singlyUntil = 0;
        for (int next = 0; next < batch.size(); ) {
            Throwable failure = offer(batch.slice(next, next < singlyUntil ? next + 1 : batch.size()));
            int refused = channel.taken - channel.committed;
            next += channel.committed;
            if (failure == null) {
                retrySuspects();
            } else if (refused > 1) {
                singlyUntil = Math.max(singlyUntil, next + refused);
            } else if (failure.getClass().getClassLoader() == null) {
                context.deadLetter(batch.slice(next, ++next), FlumeBridge.reason(failure));
            } else {
                suspects.add(batch.slice(next, ++next));
            }
            if (suspects.size() >= MAX_SUSPECTS && lastAccepted != null) {
                testForOutage();
            }
        }
    }

    @Override
    public Progress prepare() throws IOException {
        if (!suspects.isEmpty()) {
            testForOutage();
        }
        return Progress.NONE;
    }

    /** Repeats the last accepted event to learn whether the destination is up. Failing the commit would repeat more. */
    private void testForOutage() throws IOException {
        if (lastAccepted == null || offer(lastAccepted) != null) {
            throw new IOException(lastFailure);
        }
        retrySuspects();
    }

    /** Offers each suspect again, now that the destination is known to be up. */
    private void retrySuspects() throws IOException {
        for (Batch event : suspects) {
            Throwable failure = offer(event);
            if (failure != null) {
                context.deadLetter(event, FlumeBridge.reason(failure));
            }
        }
        suspects.clear();
    }

    /**
     * Lets the plugin process once.
     *
     * @return the root cause of a failure that an event may have caused, or null if the plugin committed
     * @throws IOException if the failure is an outage
     */
    private @Nullable Throwable offer(Batch events) throws IOException {
        channel.fill(events);
        try {
            FlumeBridge.inPluginContext(plugin::process);
        } catch (Exception | StackOverflowError e) {
            if (channel.taken == channel.committed || isOutage(root(e))) {
                throw new IOException(e);
            }
            lastFailure = e;
            return root(e);
        }
        if (channel.committed == 0) {
            throw new IOException("the plugin committed no event");
        }
        lastAccepted = events.slice(channel.committed - 1, channel.committed);
        return null;
    }

    private static boolean isOutage(Throwable root) {
        return root instanceof FlumeException
                || root instanceof ChannelException
                || root instanceof IllegalStateException
                || !(root instanceof RuntimeException || root instanceof StackOverflowError);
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

        /** The most events that the plugin has taken, which a rollback does not lower. */
        int taken;

        void fill(Batch events) {
            batch = events;
            committed = 0;
            next = 0;
            taken = 0;
        }

        @Override
        public @Nullable Event take() {
            if (next == batch.size()) {
                return null;
            }
            taken = Math.max(taken, next + 1);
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
