package dev.millrace.iceberg.sink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Batch;
import dev.millrace.api.HeaderValues;
import dev.millrace.api.sink.Sink;
import dev.millrace.iceberg.Tables;
import dev.millrace.testkit.Events;
import dev.millrace.testkit.SinkHarness;
import dev.millrace.testkit.SinkMember;
import dev.millrace.testkit.TakeoverContract;
import dev.millrace.testkit.TestContext;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A table for each value of a header, in a catalog without a server. */
class SeveralTablesTest extends TakeoverContract {
    private static final List<String> NAMES = List.of("shop.t_even_numbers", "shop.t_odd_numbers");

    @TempDir
    Path folder;

    @Override
    protected Sink newSink() throws IOException {
        return Tables.local(folder).sink(folder, OneTableTest.NUMBERS, "table=shop.t_%{topic}");
    }

    @Override
    protected Batch batchOf(List<String> bodies) {
        return Events.of(bodies)
                .withHeader(
                        "topic",
                        HeaderValues.ofTexts(bodies.stream()
                                .map(body -> Integer.parseInt(body) % 2 == 0 ? "Even.numbers" : "odd/numbers")
                                .toArray(String[]::new)));
    }

    @Override
    protected List<String> delivered() throws IOException {
        List<String> rows = new ArrayList<>();
        for (String name : NAMES) {
            rows.addAll(Tables.local(folder).rows(name));
        }
        return rows;
    }

    @Override
    protected List<String> leftovers() throws IOException {
        return Stream.concat(
                        Tables.local(folder).unreferenced(NAMES.get(0)).stream(),
                        Tables.local(folder).unreferenced(NAMES.get(1)).stream())
                .toList();
    }

    @Test
    void anOwnerThatPublishesAfterItsHeirAddsNothing() throws Exception {
        SinkMember slow = member().open();
        slow.write(10);
        slow.prepare();
        slow.commitAtDestination();
        member().open().takeOver(false, slow).deliver(10);
        slow.writer.publish();
        assertHolds(20);
    }

    @Test
    void anEventWithoutTheHeaderIsADeadLetter() throws Exception {
        SinkHarness context = new SinkHarness();
        context.deliver(newSink(), batchOf(Events.numbers(0, 4)), Events.of("9"));
        assertThat(context.deadLetters())
                .extracting(TestContext.DeadLetter::body)
                .containsExactly("9");
        assertThat(Tables.local(folder).rows(NAMES.get(1))).containsExactly("1", "3");
    }
}
