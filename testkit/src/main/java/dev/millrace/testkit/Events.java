package dev.millrace.testkit;

import dev.millrace.api.Batch;
import dev.millrace.api.BatchBuilder;
import dev.millrace.api.HeaderValues;
import dev.millrace.api.Span;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Batches for tests. */
public final class Events {
    /** 2024-03-05 07:08:09.123 UTC. */
    public static final long TIME = 1_709_622_489_123L;

    private Events() {}

    public static Batch of(String... bodies) {
        return of(List.of(bodies));
    }

    public static Batch of(List<String> bodies) {
        BatchBuilder events = new BatchBuilder();
        bodies.forEach(events::add);
        return events.build(TIME);
    }

    /** The numbers {@code [from, to)} as text. */
    public static List<String> numbers(int from, int to) {
        return IntStream.range(from, to).mapToObj(Integer::toString).toList();
    }

    /** The events {@code [from, to)} of a stream in which each body is its own offset. */
    public static Batch ofStream(String stream, int from, int to) {
        Span span = new Span(stream, 0, from, to, "note " + to, Span.Kind.PERISHABLE);
        return of(numbers(from, to))
                .at(span, HeaderValues.ofNumbers(LongStream.range(from, to).toArray()));
    }

    public static List<String> bodies(Batch batch) {
        return IntStream.range(0, batch.size()).mapToObj(batch::text).toList();
    }

    public static List<Map<String, String>> headers(Batch batch) {
        return IntStream.range(0, batch.size()).mapToObj(batch::headersOf).toList();
    }
}
