package dev.millrace.channels;

import dev.millrace.api.Batch;
import dev.millrace.api.OffsetRanges;
import dev.millrace.api.Position;
import dev.millrace.api.Span;
import dev.millrace.storage.Binary;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A set of offsets for each stream of each source. An offset in the set is called covered; the table's owner decides
 * what that means, such as accepted, written or delivered. A stream's position is its first offset that is not covered.
 * Not thread-safe.
 */
public final class PositionTable {
    private static final class StreamState {
        final long begin;
        final OffsetRanges covered;
        String note;

        /** Where the stream ends, once its last span has been covered. It is not stored. */
        long end = Long.MAX_VALUE;

        StreamState(long begin, OffsetRanges covered, String note) {
            this.begin = begin;
            this.covered = covered;
            this.note = note;
        }

        Position position(String stream) {
            return new Position(stream, begin, covered.low(), note);
        }

        void write(DataOutput out) throws IOException {
            out.writeLong(begin);
            covered.write(out);
            Binary.writeText(out, note);
        }

        static StreamState read(DataInput in) throws IOException {
            return new StreamState(in.readLong(), OffsetRanges.read(in), Binary.readText(in));
        }
    }

    private final Map<String, Map<String, StreamState>> sources = new LinkedHashMap<>();

    /** Adds a source, and covers its streams up to these positions. */
    public void register(String source, List<Position> positions) {
        Map<String, StreamState> streams = streamsOf(source);
        positions.forEach(
                at -> streams.put(at.stream(), new StreamState(at.begin(), new OffsetRanges(at.offset()), at.note())));
    }

    public void unregister(String source) {
        sources.remove(source);
    }

    /** Returns the positions of all streams, by source. */
    public Map<String, List<Position>> bySource() {
        Map<String, List<Position>> all = new LinkedHashMap<>();
        sources.forEach((source, streams) -> all.put(source, positions(streams)));
        return all;
    }

    /** Returns the positions of a source's streams, or nothing if the source is unknown. */
    public Optional<List<Position>> of(String source) {
        return Optional.ofNullable(sources.get(source)).map(PositionTable::positions);
    }

    private static List<Position> positions(Map<String, StreamState> streams) {
        return streams.entrySet().stream()
                .map(entry -> entry.getValue().position(entry.getKey()))
                .toList();
    }

    /** Returns a stream's position, or -1 if the stream is unknown. */
    public long offset(String source, String stream) {
        StreamState state = find(source, stream);
        return state == null ? -1 : state.covered.low();
    }

    /** Adds a span's stream if it is new, and keeps the span's note. It covers no offset. */
    public void track(String source, Span span) {
        StreamState state = streamsOf(source)
                .computeIfAbsent(
                        span.stream(), stream -> new StreamState(span.begin(), new OffsetRanges(span.begin()), ""));
        state.note = span.note();
    }

    /** Covers a span, if its stream is tracked. A stream that has ended is dropped once all of it is covered. */
    public void cover(String source, Span span) {
        StreamState state = find(source, span.stream());
        if (state != null) {
            state.covered.add(span.from(), span.to());
            if (span.kind() == Span.Kind.LAST) {
                state.end = span.to();
            }
            if (state.covered.low() >= state.end) {
                streamsOf(source).remove(span.stream());
            }
        }
    }

    /**
     * Covers a stream up to the end of a span. Sources put in order, so an offset before the span will never come: it
     * was removed by compaction, for example, or dropped because an optional channel was full.
     */
    public void advance(String source, Span span) {
        track(source, span);
        cover(source, span.between(span.begin(), span.to()));
    }

    /** Covers exactly the offsets of a span. It keeps no note, and never drops the stream. */
    public void add(String source, Span span) {
        streamsOf(source)
                .computeIfAbsent(span.stream(), stream -> new StreamState(span.begin(), new OffsetRanges(0), ""))
                .covered
                .add(span.from(), span.to());
    }

    /** Covers what another table covers, in the way of {@link #cover}. */
    public void coverAll(PositionTable other) {
        other.sources.forEach((source, streams) -> streams.forEach((stream, state) -> {
            for (OffsetRanges.Range range : state.covered.ranges()) {
                cover(source, new Span(stream, state.begin, range.from(), range.to(), "", Span.Kind.RETAINED));
            }
        }));
    }

    /** Returns the parts of a batch that {@link #uncovered} leaves out. */
    public List<Batch> covered(String source, Batch batch, Span span) {
        StreamState state = find(source, span.stream());
        List<Batch> parts = new ArrayList<>();
        for (long from = span.from(); state != null && from < span.to(); ) {
            long to = Math.min(span.to(), state.covered.nextMissing(from));
            if (to > from) {
                parts.add(part(batch, span.between(from, to)));
            }
            from = state.covered.nextPresent(to);
        }
        return parts;
    }

    private static Batch part(Batch batch, Span span) {
        return batch.slice(firstAtOrAfter(batch, span.from()), firstAtOrAfter(batch, span.to()))
                .withSpan(span);
    }

    /** Returns the parts of a batch that are not covered, in order and each with its own span. A part may have no event. */
    public List<Batch> uncovered(String source, Batch batch, Span span) {
        StreamState state = find(source, span.stream());
        if (state == null) {
            return List.of(batch);
        }
        List<Batch> parts = new ArrayList<>();
        for (long from = state.covered.nextMissing(span.from()); from < span.to(); ) {
            long to = Math.min(span.to(), state.covered.nextPresent(from));
            parts.add(part(batch, span.between(from, to)));
            from = state.covered.nextMissing(to);
        }
        return parts;
    }

    public PositionTable copy() {
        PositionTable copy = new PositionTable();
        sources.forEach((source, streams) -> {
            Map<String, StreamState> copies = copy.streamsOf(source);
            streams.forEach(
                    (name, state) -> copies.put(name, new StreamState(state.begin, state.covered.copy(), state.note)));
        });
        return copy;
    }

    public void write(DataOutput out) throws IOException {
        Binary.writeMap(out, sources, (to, streams) -> Binary.writeMap(to, streams, (o, state) -> state.write(o)));
    }

    public static PositionTable read(DataInput in) throws IOException {
        PositionTable table = new PositionTable();
        table.sources.putAll(Binary.readMap(in, from -> Binary.readMap(from, StreamState::read)));
        return table;
    }

    private Map<String, StreamState> streamsOf(String source) {
        return sources.computeIfAbsent(source, name -> new LinkedHashMap<>());
    }

    private @Nullable StreamState find(String source, String stream) {
        return sources.getOrDefault(source, Map.of()).get(stream);
    }

    /** Returns the index of the first event whose offset is at least the given one, by binary search. */
    private static int firstAtOrAfter(Batch batch, long offset) {
        int low = 0;
        int high = batch.size();
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (batch.offset(middle) < offset) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }
}
