package dev.millrace.channels;

import dev.millrace.api.Batch;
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
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Which offsets of which streams of which sources are accounted for. Not thread-safe. */
public final class PositionTable {
    private static final class Account {
        final long begin;
        final OffsetRanges covered;
        String note;
        long end = Long.MAX_VALUE;

        Account(long begin, OffsetRanges covered, String note) {
            this.begin = begin;
            this.covered = covered;
            this.note = note;
        }
    }

    private final Map<String, Map<String, Account>> sources;

    public PositionTable() {
        this(new LinkedHashMap<>());
    }

    private PositionTable(Map<String, Map<String, Account>> sources) {
        this.sources = sources;
    }

    /** By source. */
    public Map<String, List<Position>> positions() {
        return sources.keySet().stream()
                .collect(Collectors.toMap(
                        source -> source, source -> positions(source).orElseThrow()));
    }

    public void adopt(String source, List<Position> positions) {
        Map<String, Account> streams = streamsOf(source);
        positions.forEach(
                at -> streams.put(at.stream(), new Account(at.begin(), new OffsetRanges(at.offset()), at.note())));
    }

    public void forget(String source) {
        sources.remove(source);
    }

    public Optional<List<Position>> positions(String source) {
        return Optional.ofNullable(sources.get(source))
                .map(streams -> streams.entrySet().stream()
                        .map(entry -> new Position(
                                entry.getKey(),
                                entry.getValue().begin,
                                entry.getValue().covered.low(),
                                entry.getValue().note))
                        .toList());
    }

    /** The first offset that is not covered, or -1 for an unknown stream. */
    public long offset(String source, String stream) {
        Account account = account(source, stream);
        return account == null ? -1 : account.covered.low();
    }

    /** Opens the account of a span's stream if it is new, and keeps its note. Covers nothing. */
    public void announce(String source, Span span) {
        Account account = streamsOf(source)
                .computeIfAbsent(
                        span.stream(), stream -> new Account(span.begin(), new OffsetRanges(span.begin()), ""));
        account.note = span.note();
    }

    /** Covers a span of an announced stream, and forgets a stream that is covered to its end. */
    public void cover(String source, Span span) {
        Account account = account(source, span.stream());
        if (account != null) {
            account.covered.add(span.from(), span.to());
            if (span.kind() == Span.Kind.LAST) {
                account.end = span.to();
            }
            if (account.covered.low() >= account.end) {
                streamsOf(source).remove(span.stream());
            }
        }
    }

    /**
     * Covers a stream up to the end of a span. Sources put in order, so what lies before the span will never come: it
     * was compacted away, say, or dropped by an optional channel.
     */
    public void advance(String source, Span span) {
        announce(source, span);
        cover(source, span.between(span.begin(), span.to()));
    }

    /** The parts of a batch that are not covered, in order. They may hold no event. */
    public List<Batch> uncovered(String source, Batch batch, Span span) {
        Account account = account(source, span.stream());
        if (account == null) {
            return List.of(batch);
        }
        List<Batch> parts = new ArrayList<>();
        for (long from = account.covered.nextMissing(span.from()); from < span.to(); ) {
            long to = Math.min(span.to(), account.covered.nextPresent(from));
            Batch part = batch.slice(firstAtOrAfter(batch, from), firstAtOrAfter(batch, to));
            parts.add(part.accountingFor(span.between(from, to)));
            from = account.covered.nextMissing(to);
        }
        return parts;
    }

    public PositionTable copy() {
        PositionTable copy = new PositionTable();
        sources.forEach((source, streams) -> {
            Map<String, Account> copies = copy.streamsOf(source);
            streams.forEach((stream, account) ->
                    copies.put(stream, new Account(account.begin, account.covered.copy(), account.note)));
        });
        return copy;
    }

    public void write(DataOutput out) throws IOException {
        Binary.writeMap(out, sources, (to, streams) -> Binary.writeMap(to, streams, PositionTable::writeAccount));
    }

    public static PositionTable read(DataInput in) throws IOException {
        return new PositionTable(Binary.readMap(in, from -> Binary.readMap(from, PositionTable::readAccount)));
    }

    private static void writeAccount(DataOutput out, Account account) throws IOException {
        out.writeLong(account.begin);
        account.covered.write(out);
        Binary.writeText(out, account.note);
    }

    private static Account readAccount(DataInput in) throws IOException {
        return new Account(in.readLong(), OffsetRanges.read(in), Binary.readText(in));
    }

    private Map<String, Account> streamsOf(String source) {
        return sources.computeIfAbsent(source, name -> new LinkedHashMap<>());
    }

    private @Nullable Account account(String source, String stream) {
        return sources.getOrDefault(source, Map.of()).get(stream);
    }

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
