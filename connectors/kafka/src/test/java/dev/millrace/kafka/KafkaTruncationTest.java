package dev.millrace.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Batch;
import dev.millrace.api.Position;
import dev.millrace.api.Span;
import dev.millrace.testkit.KafkaBroker;
import dev.millrace.testkit.Scratch;
import dev.millrace.testkit.SourceHarness;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The log holds a, b, c and d, and the broker then loses c and d in a power cut. */
class KafkaTruncationTest extends KafkaFixture {
    private static KafkaBroker broker;
    private long keptBytes;

    KafkaTruncationTest() {
        super(broker);
    }

    @BeforeAll
    static void startBroker(@TempDir Path folder) throws IOException {
        broker = new KafkaBroker(folder, Scratch.port(), Map.of());
    }

    @AfterAll
    static void stopBroker() {
        broker.close();
    }

    @BeforeEach
    void fillLog() throws IOException {
        send("a", "b");
        keptBytes = kafka.logSize(partition);
        send("c", "d");
    }

    @ParameterizedTest
    @CsvSource({"true, xyz", "false, x", "false, xyz"})
    void readingGoesOnWhereTheLossBegins(boolean running, String later) throws Exception {
        start(EARLIEST).read(4);
        if (!running) {
            harness.close();
        }
        kafka.restartWithLogCut(partition, keptBytes);
        send(later.split(""));
        if (!running) {
            start();
        }

        assertThat(String.join("", harness.read(4 + later.length()))).isEqualTo("abcd" + later);
    }

    @Test
    void aMemberWithoutStateFindsTheLossByTheCommit() throws Exception {
        start(EARLIEST).read(4);
        harness.close();
        kafka.restartWithLogCut(partition, keptBytes);
        send("x", "y", "z");

        try (SourceHarness heir = new SourceHarness()) {
            assertThat(heir.start(source()).read(3)).containsExactly("x", "y", "z");
        }
    }

    @Test
    void nothingUndeliveredIsCommittedAtTheLoss() throws Exception {
        harness.stallSink();
        start(EARLIEST).read(4);
        kafka.restartWithLogCut(partition, keptBytes);
        send("x");
        harness.pollUntil(() -> harness.waitsForSink() > 0);
        assertThat(committed().offset()).isZero();
        harness.resumeSink();

        assertThat(harness.read(5)).containsExactly("a", "b", "c", "d", "x");
    }

    /** The slower of two channels resumes at b. The faster has c and d, and would skip others at their offsets. */
    @Test
    void recordsThatReplaceThoseOfAFasterChannelBeginANewStream() throws Exception {
        harness.stallSink();
        start(EARLIEST).read(4);
        harness.close();
        Position faster = harness.positions().get(0);
        kafka.restartWithLogCut(partition, keptBytes);
        send("x", "y", "z");

        try (SourceHarness slower = new SourceHarness()) {
            slower.put(Batch.marker(new Span(faster.stream(), 0, 0, 1, faster.note(), Span.Kind.RETAINED)));
            assertThat(slower.start(source()).read(4)).isEqualTo(List.of("b", "x", "y", "z"));
            assertThat(slower.positions()).singleElement().returns(2L, Position::begin);
        }
    }
}
