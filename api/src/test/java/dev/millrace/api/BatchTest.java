package dev.millrace.api;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class BatchTest {
    private static Batch numbered(List<String> bodies) {
        BatchBuilder events = new BatchBuilder();
        for (int i = 0; i < bodies.size(); i++) {
            events.add(bodies.get(i).getBytes(ISO_8859_1));
            if (i % 3 == 0) {
                events.header("third", "n" + i);
            }
        }
        long[] offsets =
                LongStream.range(0, bodies.size()).map(i -> 100 + 2 * i).toArray();
        return events.build(0)
                .withHeader("offset", HeaderValues.ofNumbers(offsets))
                .at(new Span("s", 0, 90, 1000, "", Span.Kind.PERISHABLE), HeaderValues.ofNumbers(offsets));
    }

    private static List<String> describe(Batch batch) {
        return IntStream.range(0, batch.size())
                .mapToObj(i -> Arrays.toString(batch.body(i)) + batch.headersOf(i) + batch.offset(i))
                .toList();
    }

    @Property(seed = "5251", tries = 200)
    void slicesHoldTheEventsAndTheSpanBetweenThem(
            @ForAll @Size(min = 2, max = 40) List<String> bodies, @ForAll @IntRange(max = 100) int where) {
        Batch whole = numbered(bodies);
        int cut = 1 + where % (bodies.size() - 1);
        Batch head = whole.slice(0, cut);
        Batch tail = whole.slice(cut, whole.size());

        assertThat(describe(head)).isEqualTo(describe(whole).subList(0, cut));
        assertThat(describe(tail)).isEqualTo(describe(whole).subList(cut, whole.size()));
        assertThat(List.of(
                        head.span().from(),
                        head.span().to(),
                        tail.span().from(),
                        tail.span().to()))
                .containsExactly(90L, 100L + 2L * cut, 100L + 2L * cut, 1000L);
    }

    @Property(seed = "5409", tries = 200)
    void aFilteredSliceKeepsItsSpan(@ForAll @Size(min = 2, max = 40) List<String> bodies) {
        Batch slice = numbered(bodies).slice(1, bodies.size());
        Batch odd = slice.filter(event -> event % 2 == 1);

        assertThat(describe(odd))
                .isEqualTo(IntStream.range(0, slice.size())
                        .filter(i -> i % 2 == 1)
                        .mapToObj(describe(slice)::get)
                        .toList());
        assertThat(odd.span()).isEqualTo(slice.span());
    }

    @Test
    void aDefaultHeaderFillsOnlyTheGaps() {
        Batch batch = numbered(List.of("a", "b"))
                .withDefaultHeader("third", HeaderValues.of("x"))
                .withDefaultHeader("offset", HeaderValues.of("x"))
                .withDefaultHeader("new", HeaderValues.of("x"));

        assertThat(batch.headersOf(0)).isEqualTo(Map.of("third", "n0", "offset", "100", "new", "x"));
        assertThat(batch.headersOf(1)).isEqualTo(Map.of("third", "x", "offset", "102", "new", "x"));
    }
}
