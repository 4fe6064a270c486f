package dev.millrace.agent.flow;

import dev.millrace.agent.selector.Routing;
import dev.millrace.api.Batch;
import dev.millrace.api.Counter;
import dev.millrace.api.Deadline;
import dev.millrace.api.Scheduler;
import dev.millrace.api.Span;
import dev.millrace.api.channel.EventQueue;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The way from one source into one of its channels, with the batches that wait for room there. */
final class ChannelWriter {
    /** A large batch goes in as pieces of this part of the channel, so that the sink can work meanwhile. */
    private static final int PIECES = 2;

    private final String source;
    private final Routing.Route route;
    private final OpenChannel channel;
    private final Counter skipped;
    private final Scheduler scheduler;
    private final Deque<Batch> pending = new ArrayDeque<>();
    private @Nullable Deadline patience;

    ChannelWriter(String source, Routing.Route route, OpenChannel channel, Counter skipped, Scheduler scheduler) {
        this.scheduler = scheduler;
        this.source = source;
        this.route = route;
        this.channel = channel;
        this.skipped = skipped;
    }

    EventQueue queue() {
        return channel.queue();
    }

    AtomicInteger waitingSources() {
        return channel.waitingSources();
    }

    BacklogTracker backlog() {
        return channel.backlog();
    }

    boolean hasPending() {
        return !pending.isEmpty();
    }

    boolean isOptional() {
        return route.optional();
    }

    void add(Batch share) {
        Span span = share.span();
        if (isOptional() && span != null && span.kind() == Span.Kind.RETAINED) {
            // The source will not read these again for an optional channel, so a stop must save them.
            pending.addLast(share.accountingFor(
                    new Span(span.stream(), span.begin(), span.from(), span.to(), span.note(), Span.Kind.PERISHABLE)));
        } else if (share.size() > 0 || span != null) {
            pending.addLast(share);
        }
    }

    /** Moves pending batches into the channel as it has room, and says whether all are in or have been skipped. */
    boolean drain(Deadline deadline) throws InterruptedException {
        int pieceSize = (int) Math.min(Integer.MAX_VALUE, Math.max(1, queue().capacity() / PIECES));
        for (Batch next; (next = pending.peekFirst()) != null; ) {
            Batch piece = next.slice(0, next.sliceEnd(pieceSize));
            if (piece.size() == 0 || awaitRoom(piece, deadline)) {
                enter(piece);
            } else if (patience != null && patience.hasPassed()) {
                piece = next;
                skipped.inc(next.size());
            } else {
                return false;
            }
            pending.removeFirst();
            if (piece.size() < next.size()) {
                pending.addFirst(next.slice(piece.size(), next.size()));
            }
        }
        return true;
    }

    /** An optional channel gets its keep-alive once, and no more until it has had room again. */
    private boolean awaitRoom(Batch piece, Deadline deadline) throws InterruptedException {
        Duration wait = deadline.left();
        if (isOptional()) {
            patience = patience != null ? patience : scheduler.deadline(queue().keepAlive());
            wait = Collections.min(List.of(wait, patience.left()));
        }
        if (!queue().awaitRoom(piece.size(), piece.weight(), wait)) {
            return false;
        }
        patience = null;
        return true;
    }

    /** Puts all pending batches, whether or not they fit. */
    void force() {
        while (!pending.isEmpty()) {
            enter(pending.removeFirst());
        }
    }

    private void enter(Batch batch) {
        backlog().put(source, batch);
        channel.put().forEach(counter -> counter.inc(batch.size()));
        channel.vitals().passes(batch);
    }
}
