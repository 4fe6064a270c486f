package dev.millrace.channels.file;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.Span;
import dev.millrace.channels.BufferedBatch;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds the first undelivered offset of each stream of a file channel. Batches enter the buffer in the order of the log,
 * so that offset is in the stream's oldest batch in the buffer, or else follows the last one that has been there. Nothing
 * is kept for the batches that are only on disk. Thread-safe.
 */
final class DeliveredOffsets {
    private record Key(String source, String stream) {}

    /** A run of undelivered events, which ends before the number {@code end} and begins at the offset {@code from}. */
    private record Run(long end, long from) {}

    private static final class StreamState {
        /** The runs in the buffer, by the number of their first event. */
        final TreeMap<Long, Run> buffered = new TreeMap<>();

        /** The stream's events have numbers from this one on. Lower ones belong to an ended stream of the same name. */
        final long first;

        /** The stream's events have numbers below this one. */
        long end;

        /** The events that have yet to enter the buffer have this offset or a higher one. */
        long unbufferedFrom = -1;

        StreamState(long first, long end) {
            this.first = first;
            this.end = end;
        }
    }

    private final Map<Key, StreamState> streams = new HashMap<>();
    private final Set<String> recoveredSources = new HashSet<>();
    private final long recoveredUntil;

    /** The events in the buffer that were stored without offsets, as version 1 did. They may belong to any stream. */
    private long eventsWithoutOffsets;

    /** Every event with a lower number is delivered, lost or in the buffer. */
    private long bufferedUntil;

    DeliveredOffsets(LogState recovered) {
        recoveredUntil = recovered.nextEvent();
        recovered
                .positions()
                .bySource()
                .forEach((source, positions) -> positions.forEach(at -> {
                    recoveredSources.add(source);
                    streams.put(new Key(source, at.stream()), new StreamState(0, recoveredUntil));
                }));
    }

    /** Notes a batch that has been queued for the log. */
    synchronized void put(BufferedBatch batch) {
        Span span = batch.span();
        if (span == null) {
            return;
        }
        Key key = new Key(batch.source(), span.stream());
        if (span.kind() == Span.Kind.LAST) {
            streams.remove(key);
        } else if (batch.size() > 0) {
            StreamState state = streams.computeIfAbsent(key, absent -> new StreamState(batch.number(), 0));
            if (state.end <= bufferedUntil) {
                state.unbufferedFrom = span.from();
            }
            state.end = batch.end();
        }
    }

    /**
     * Notes batches that enter the buffer. Those of a recovered prepared transaction may lie beyond {@code until}.
     *
     * @param until every event with a lower number is now delivered, lost or in the buffer
     */
    synchronized void buffered(List<BufferedBatch> batches, long until) {
        bufferedUntil = until;
        for (BufferedBatch batch : batches) {
            StreamState state = find(batch);
            if (state != null) {
                Span span = requireNonNull(batch.span());
                state.buffered.put(batch.number(), new Run(batch.end(), span.from()));
                if (batch.number() < until) {
                    state.unbufferedFrom = span.to();
                }
            } else if (lacksOffsets(batch)) {
                eventsWithoutOffsets += batch.size();
            }
        }
    }

    /** Notes batches of the buffer, or slices of them, whose commit is on disk. */
    synchronized void committed(List<BufferedBatch> batches) {
        for (BufferedBatch batch : batches) {
            StreamState state = find(batch);
            if (state != null) {
                long first = requireNonNull(state.buffered.floorKey(batch.number()));
                Run run = requireNonNull(state.buffered.remove(first));
                if (first < batch.number()) {
                    state.buffered.put(first, new Run(batch.number(), run.from()));
                }
                if (batch.end() < run.end()) {
                    state.buffered.put(
                            batch.end(),
                            new Run(run.end(), requireNonNull(batch.span()).to()));
                }
            } else if (lacksOffsets(batch)) {
                eventsWithoutOffsets -= batch.size();
            }
        }
    }

    /** Returns an offset below which a stream has no undelivered event, which is {@link Long#MAX_VALUE} if it has none. */
    synchronized long firstUndelivered(String source, String stream) {
        StreamState state = streams.get(new Key(source, stream));
        if (state == null) {
            return Long.MAX_VALUE;
        }
        if (eventsWithoutOffsets > 0 && state.first < recoveredUntil) {
            return -1;
        }
        Map.Entry<Long, Run> oldest = state.buffered.firstEntry();
        if (oldest != null && oldest.getKey() < bufferedUntil) {
            return oldest.getValue().from();
        }
        return state.end > bufferedUntil ? state.unbufferedFrom : Long.MAX_VALUE;
    }

    private @Nullable StreamState find(BufferedBatch batch) {
        Span span = batch.span();
        StreamState state = span == null ? null : streams.get(new Key(batch.source(), span.stream()));
        return state != null && batch.size() > 0 && batch.number() >= state.first ? state : null;
    }

    private boolean lacksOffsets(BufferedBatch batch) {
        return batch.span() == null && batch.number() < recoveredUntil && recoveredSources.contains(batch.source());
    }
}
