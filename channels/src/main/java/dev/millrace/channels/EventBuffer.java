package dev.millrace.channels;

import dev.millrace.api.Batch;
import dev.millrace.api.Context;
import dev.millrace.api.MemoryBudget;
import dev.millrace.api.Scheduler;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The batches that a channel has in memory: those that wait, and those that sinks have taken. Not thread-safe.
 *
 * <p>Taken events count against a limit in bytes until their commit, but not against one in events. So a sink can group
 * many small takes under one sync, and a rollback still needs nothing from the source.
 */
public final class EventBuffer {
    private static final int PRESSING_SHARE = 3;
    private static final long LARGE_BATCH = 128 << 10;
    private static final long PLENTY = 4 << 20;
    private static final Duration PAUSE = Duration.ofMillis(10);

    private final Deque<BufferedBatch> waiting = new ArrayDeque<>();
    private final List<Hand> hands = new ArrayList<>();
    private final MemoryBudget.Account memory;
    private final Scheduler scheduler;
    private long events;
    private long takenEvents;
    private long weight;
    private long takenWeight;
    private boolean sinkFailing;

    /** The shelf reports its weight to the account. */
    public EventBuffer(Context context) {
        memory = context.memory();
        scheduler = context.scheduler();
    }

    public void add(BufferedBatch held) {
        if (held.size() > 0) {
            waiting.addLast(held);
            events += held.size();
            weight += held.weight();
            memory.holds(weight);
        }
    }

    public boolean hasWaiting() {
        return !waiting.isEmpty();
    }

    /** Waiting and taken. */
    public long events() {
        return events;
    }

    /** Waiting and taken. */
    public long weight() {
        return weight;
    }

    /** Whether more events fit into a channel that holds {@code size}. An empty one takes any number. */
    public boolean fits(long size, int more, long capacity) {
        // While a sink keeps failing, its takes must not make room, or each retry would let more in.
        long occupied = size - (sinkFailing ? 0 : takenEvents);
        return occupied == 0 || occupied + more <= capacity;
    }

    public long waitingWeight() {
        return weight - takenWeight;
    }

    /** Whether uncommitted takes hold much of a limit in bytes, or are all that keeps the sources out. */
    public boolean isPressed(long byteLimit) {
        return takenWeight > byteLimit / PRESSING_SHARE || (sinkFailing && waiting.isEmpty());
    }

    /**
     * Holds a large batch back for a moment while plenty waits already. A source that outruns its sinks would only fill the heap.
     * Since the pause is short, a channel whose sinks are stuck still fills up.
     *
     * @param lock the monitor that guards this shelf, and is notified of takes
     */
    public void pace(Object lock, long batchWeight, Duration wait) throws InterruptedException {
        if (batchWeight >= LARGE_BATCH) {
            scheduler.deadline(Collections.min(List.of(wait, PAUSE))).await(lock, () -> waitingWeight() < PLENTY);
        }
    }

    /** Rolls every sink back, and gives all batches in order. */
    public List<BufferedBatch> recall() {
        hands.forEach(Hand::putBack);
        return List.copyOf(waiting);
    }

    public Hand newHand() {
        Hand hand = new Hand();
        hands.add(hand);
        return hand;
    }

    /** What one sink has taken. */
    public final class Hand {
        private final Deque<BufferedBatch> taken = new ArrayDeque<>();

        /** Null if nothing waits. */
        public @Nullable Batch take(int max) {
            BufferedBatch next = waiting.pollFirst();
            if (next == null) {
                return null;
            }
            int end = next.batch().sliceEnd(max);
            if (end < next.size()) {
                waiting.addFirst(next.slice(end, next.size()));
                next = next.slice(0, end);
            }
            taken.addLast(next);
            takenEvents += next.size();
            takenWeight += next.weight();
            return next.batch();
        }

        public Collection<BufferedBatch> taken() {
            return taken;
        }

        /** Drops what was taken, since it is committed. */
        public void release() {
            sinkFailing &= taken.isEmpty();
            for (BufferedBatch held; (held = taken.pollFirst()) != null; ) {
                events -= held.size();
                takenEvents -= held.size();
                takenWeight -= held.weight();
                weight -= held.weight();
            }
            memory.holds(weight);
        }

        public void putBack() {
            sinkFailing |= !taken.isEmpty();
            while (!taken.isEmpty()) {
                shelve(taken.removeLast());
            }
        }

        /** Puts back the end of the last take. Events that share an offset stay together, so it may be more than was asked. */
        public int putBack(int count) {
            BufferedBatch last = taken.removeLast();
            int kept = last.size() - count;
            while (kept > 0 && last.batch().sliceEnd(kept) != kept) {
                kept--;
            }
            shelve(last.slice(kept, last.size()));
            if (kept > 0) {
                taken.addLast(last.slice(0, kept));
            }
            return last.size() - kept;
        }

        private void shelve(BufferedBatch held) {
            waiting.addFirst(held);
            takenEvents -= held.size();
            takenWeight -= held.weight();
        }
    }
}
