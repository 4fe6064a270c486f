package dev.millrace.agent.flow;

import dev.millrace.api.Batch;
import dev.millrace.api.Counter;
import dev.millrace.api.Deadline;
import dev.millrace.api.Span;
import dev.millrace.api.channel.EventQueue;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Moves one source's batches into one of its channels, and holds those that wait for room there. */
final class ChannelWriter {
    /** A large batch enters in pieces of at most half the capacity, so that the sink can work meanwhile. */
    private static final int PIECES = 2;

    final OpenChannel channel;
    final boolean optional;
    private final String source;
    private final Counter skipped;
    private final Deque<Batch> pending = new ArrayDeque<>();

    /** While an optional channel is full, the moment after which its batches are skipped. */
    private @Nullable Deadline skipAfter;

    ChannelWriter(String source, OpenChannel channel, boolean optional, Counter skipped) {
        this.source = source;
        this.channel = channel;
        this.optional = optional;
        this.skipped = skipped;
    }

    EventQueue queue() {
        return channel.queue();
    }

    boolean hasPending() {
        return !pending.isEmpty();
    }

    long pendingEvents() {
        return pending.stream().mapToLong(Batch::size).sum();
    }

    void add(Batch share) {
        Span span = share.span();
        if (optional && span != null && span.kind() == Span.Kind.RETAINED) {
            // The source will not read these again for an optional channel, so a stop must save them.
            pending.addLast(share.withSpan(
                    new Span(span.stream(), span.begin(), span.from(), span.to(), span.note(), Span.Kind.PERISHABLE)));
        } else if (share.size() > 0 || span != null) {
            pending.addLast(share);
        }
    }

    /** Moves pending batches into the channel as it has room. Returns whether all have entered or been skipped. */
    boolean drain(Deadline deadline) throws InterruptedException {
        int pieceSize = (int) Math.min(Integer.MAX_VALUE, Math.max(1, queue().capacity() / PIECES));
        for (Batch next; (next = pending.peekFirst()) != null; ) {
            Batch piece = next.slice(0, next.sliceEnd(pieceSize));
            if (piece.size() == 0 || awaitRoom(piece, deadline)) {
                channel.put(source, piece);
            } else if (skipAfter != null && skipAfter.hasPassed()) {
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

    /** A full optional channel is waited for once, for its keep-alive, and not again until it has had room. */
    private boolean awaitRoom(Batch piece, Deadline deadline) throws InterruptedException {
        Duration wait = deadline.left();
        if (optional) {
            skipAfter = skipAfter != null ? skipAfter : channel.scheduler.deadline(queue().keepAlive());
            wait = Collections.min(List.of(wait, skipAfter.left()));
        }
        if (!queue().awaitRoom(piece.size(), piece.weight(), wait)) {
            return false;
        }
        skipAfter = null;
        return true;
    }

    /** Puts all pending batches, whether or not they fit. */
    void force() {
        while (hasPending()) {
            channel.put(source, pending.removeFirst());
        }
    }
}
