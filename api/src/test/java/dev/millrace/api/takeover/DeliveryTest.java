package dev.millrace.api.takeover;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.OffsetRanges;
import dev.millrace.api.OffsetRanges.Range;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class DeliveryTest {
    private static final Lineage LINEAGE = new Lineage("archive", "clicks-3", "\u00e9d");
    private static final Delivery NONE = Delivery.none(LINEAGE, 0);

    /** Every record that the owners of one lineage wrote, and the true totals. An heir first reads all of them. */
    private static final class History {
        final List<Delivery> records = new ArrayList<>(List.of(NONE));
        final OffsetRanges offsets = new OffsetRanges(0);
        long written;
        long deadLetters;

        History(Random random) {
            Delivery inherited = NONE;
            long epoch = 0;
            for (int owners = random.nextInt(25); owners > 0; owners--) {
                epoch += 1 + random.nextInt(3);
                Delivery[] sinks = {inherited.inEpoch(epoch), inherited.inEpoch(epoch)};
                for (int commits = random.nextInt(5); commits > 0; commits--) {
                    int sink = random.nextInt(2);
                    sinks[sink] = commit(sinks[sink], "k" + sink, random);
                    records.add(sinks[sink]);
                }
                inherited = sinks[0].merge(sinks[1]);
            }
        }

        private Delivery commit(Delivery before, String sink, Random random) {
            long from = random.nextInt(2000);
            var share = new EventCounts.Share(before.epoch(), sink, 1 + random.nextInt(50), random.nextInt(3));
            offsets.add(from, from + share.written());
            written += share.written();
            deadLetters += share.deadLetters();
            return before.merge(new Delivery(
                    LINEAGE,
                    before.epoch(),
                    List.of(new Range(from, from + share.written())),
                    random.nextBoolean() ? List.of() : List.of(new Gap(from % 3, 3, "cause " + random.nextInt(2))),
                    before.counts().plus(share),
                    random.nextInt(1000),
                    random.nextInt(1000)));
        }
    }

    private static Delivery merged(List<Delivery> all) {
        return all.stream().reduce(Delivery::merge).orElseThrow();
    }

    @Property(seed = "8697", tries = 200)
    void mergingInAnyOrderAndAnyNumberOfTimesGivesTheTrueTotals(@ForAll long seed) {
        Random random = new Random(seed);
        History history = new History(random);
        List<Delivery> pile = new ArrayList<>(history.records);
        pile.addAll(history.records.subList(0, random.nextInt(pile.size())));
        while (pile.size() > 1) {
            Collections.shuffle(pile, random);
            pile.add(pile.remove(0).merge(pile.remove(0)));
        }

        Delivery all = pile.get(0);
        assertThat(all.offsets()).isEqualTo(history.offsets.ranges());
        assertThat(all.counts().written()).isEqualTo(history.written);
        assertThat(all.counts().deadLetters()).isEqualTo(history.deadLetters);
        assertThat(all).isEqualTo(merged(history.records)).isEqualTo(all.merge(all));
        assertThat(history.records).allMatch(all::includes);
        assertThat(all.counts().shares()).hasSizeLessThanOrEqualTo(16);
    }

    @Property(seed = "2", tries = 100)
    void readsWhatItWroteAndNoMore(@ForAll long seed) throws IOException {
        List<Delivery> records = new History(new Random(seed)).records;
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        for (Delivery delivery : records) {
            delivery.write(new DataOutputStream(bytes));
        }

        DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes.toByteArray()));
        for (Delivery delivery : records) {
            assertThat(Delivery.read(in)).isEqualTo(delivery);
        }
        assertThat(in.available()).isZero();
    }

    @Test
    void forgetsItsOldestRangesToStaySmall() {
        List<Range> scattered = LongStream.range(0, 3000)
                .mapToObj(i -> new Range(2 * i, 2 * i + 1))
                .toList();

        Delivery all = NONE.merge(new Delivery(LINEAGE, 0, scattered, List.of(), EventCounts.NONE, 0, 0));

        assertThat(all.offsets()).isEqualTo(scattered.subList(3000 - 1024, 3000));
    }
}
