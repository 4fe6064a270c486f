package dev.millrace.sinks.hdfs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Batch;
import dev.millrace.api.Counter;
import dev.millrace.api.HeaderValues;
import dev.millrace.api.sink.Backlog;
import dev.millrace.api.sink.SinkWriter;
import dev.millrace.testkit.Events;
import dev.millrace.testkit.Output;
import dev.millrace.testkit.SinkHarness;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MarkersTest {
    private static final long DAY = 86_400_000;

    private final SinkHarness harness = new SinkHarness();
    private Output output;
    private SinkWriter writer;

    @BeforeEach
    void open(@TempDir Path folder) throws IOException {
        output = Output.local(folder);
        writer = HdfsSinkTest.sinkFor(
                        output, "hdfs.path=" + output.uri() + "/%Y-%m-%d", "hdfs.timeZone=UTC", "hdfs.successDelay=0")
                .open(harness);
    }

    @AfterEach
    void close() throws IOException {
        writer.close();
    }

    private void deliver(String stream, long... times) throws Exception {
        Batch batch = Events.ofStream(stream, 0, times.length);
        writer.write(batch.withHeader("timestamp", HeaderValues.ofNumbers(times)));
        harness.finish(writer);
    }

    private List<String> markersAfter(Duration silence) throws Exception {
        harness.clock().advance(silence);
        harness.finish(writer);
        return output.names().stream().filter(name -> name.endsWith("_SUCCESS")).toList();
    }

    @Test
    void eventsWithoutATimeCloseNothing() throws Exception {
        deliver("a", 1, 2);
        writer.write(Events.ofStream("a", 2, 100));
        assertThat(markersAfter(Duration.ofHours(1))).isEmpty();
    }

    @Test
    void oneWrongClockClosesNothingWhereverItStands() throws Exception {
        long now = harness.clock().millis();
        deliver("a", 2 * DAY);
        deliver("a", 1, now, 2, 3);
        deliver("a", now);
        deliver("b", now);
        assertThat(markersAfter(Duration.ZERO)).isEmpty();
    }

    @Test
    void aHostWithAWrongClockIsOutvoted() throws Exception {
        Random random = new Random(7);
        for (int batch = 0; batch < 20; batch++) {
            deliver(
                    "a",
                    LongStream.range(0, 1000)
                            .map(i -> random.nextInt(5) == 0 ? 9 * DAY : i)
                            .toArray());
        }
        assertThat(markersAfter(Duration.ofHours(1))).isEmpty();

        deliver("a", LongStream.range(DAY, DAY + 1000).toArray());
        assertThat(markersAfter(Duration.ZERO)).containsExactly("1970-01-01/_SUCCESS");
    }

    @Test
    void aStreamThatIsOnItsWayHoldsEventTimeBack() throws Exception {
        harness.setBacklog(new Backlog(Set.of("slow"), false, OptionalLong.empty()));
        deliver("fast", 1, DAY, DAY);
        assertThat(markersAfter(Duration.ofHours(1))).isEmpty();
        deliver("slow", 1, 2);
        assertThat(markersAfter(Duration.ofHours(1))).isEmpty();

        harness.setBacklog(Backlog.UNKNOWN);
        assertThat(markersAfter(Duration.ZERO)).containsExactly("1970-01-01/_SUCCESS");
    }

    @Test
    void aQuietSourceClosesItsLastPartitionOnlyIfItIsFullyRead() throws Exception {
        deliver("a", 1, 2);
        assertThat(markersAfter(Duration.ofHours(1))).isEmpty();

        deliver("a", 3);
        harness.setBacklog(
                new Backlog(Set.of(), false, OptionalLong.of(harness.clock().millis())));
        assertThat(markersAfter(Duration.ofSeconds(30))).isEmpty();
        assertThat(markersAfter(Duration.ofSeconds(31))).containsExactly("1970-01-01/_SUCCESS");
    }

    @Test
    void theGaugeShowsTheSlowestStreamAndThenFollowsTheClock() throws Exception {
        Counter gauge = harness.counter("WatermarkMillis");
        deliver("slow", DAY, DAY, DAY);
        deliver("fast", 5 * DAY, 5 * DAY, 5 * DAY);
        assertThat(gauge.getCount()).isEqualTo(DAY);

        for (int hour = 0; hour < 2; hour++) {
            harness.clock().advance(Duration.ofHours(1));
            long now = harness.clock().millis();
            harness.setBacklog(new Backlog(Set.of(), false, OptionalLong.of(now)));
            harness.finish(writer);
            assertThat(gauge.getCount()).isEqualTo(now);
        }
    }
}
