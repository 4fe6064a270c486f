package dev.millrace.agent.flow;

import dev.millrace.api.Batch;
import dev.millrace.api.Span;
import dev.millrace.api.channel.EventQueue;
import dev.millrace.api.sink.Backlog;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;

/** Follows what the sources of one channel put and report, to give its sinks the {@link Backlog}. Thread-safe. */
final class BacklogTracker {
    private static final long NEVER = Long.MIN_VALUE;

    private final EventQueue queue;
    private final Map<String, Set<String>> unreadBySource = new HashMap<>();
    private final Map<String, Long> caughtUpAt = new HashMap<>();

    /** The value of {@code entered} after each stream's last event. A stream is delivered once that many events are. */
    private final Map<String, Long> lastEntry = new HashMap<>();

    /** The number of events in the channel when it was opened. */
    private final long stored;

    private long entered;

    /** Delivered streams are forgotten whenever the number of streams has doubled, which keeps a put cheap. */
    private int forgetAt;

    BacklogTracker(EventQueue queue) {
        this.queue = queue;
        entered = queue.size();
        stored = entered;
    }

    /** Registers a source. The channel cannot count as caught up until that source has said so. */
    synchronized void addSource(String source) {
        caughtUpAt.put(source, NEVER);
    }

    /** Puts a batch into the channel. */
    synchronized void put(String source, Batch batch) {
        queue.put(source, batch);
        entered += batch.size();
        Span span = batch.span();
        if (span != null && batch.size() > 0) {
            lastEntry.put(span.stream(), entered);
        }
        if (lastEntry.size() > forgetAt) {
            forgetDelivered();
        }
    }

    synchronized void unread(String source, Set<String> streams) {
        unreadBySource.put(source, streams);
    }

    /** Records that everything the source had at that time has entered the channel. */
    synchronized void caughtUp(String source, long time) {
        caughtUpAt.put(source, time);
    }

    synchronized Backlog backlog() {
        boolean hasStored = delivered() < stored;
        forgetDelivered();
        Set<String> streams = new HashSet<>(lastEntry.keySet());
        unreadBySource.values().forEach(streams::addAll);
        long earliest = caughtUpAt.values().stream().min(Long::compare).orElse(NEVER);
        boolean empty = !hasStored && streams.isEmpty() && queue.size() == 0 && earliest != NEVER;
        return new Backlog(streams, hasStored, empty ? OptionalLong.of(earliest) : OptionalLong.empty());
    }

    private long delivered() {
        return entered - queue.size();
    }

    private void forgetDelivered() {
        long delivered = delivered();
        lastEntry.values().removeIf(entry -> entry <= delivered);
        forgetAt = 2 * lastEntry.size();
    }
}
