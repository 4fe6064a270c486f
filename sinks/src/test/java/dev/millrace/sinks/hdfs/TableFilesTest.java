package dev.millrace.sinks.hdfs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.Batch;
import dev.millrace.api.HeaderValues;
import dev.millrace.api.sink.Sink;
import dev.millrace.api.sink.SinkWriter;
import dev.millrace.sinks.files.FileSink;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.DuckDb;
import dev.millrace.testkit.Events;
import dev.millrace.testkit.Output;
import dev.millrace.testkit.SinkHarness;
import dev.millrace.testkit.TestContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TableFilesTest {
    private static final String ORDERS = """
        parser:
          type: jsonl
          columns:
          - {name: id, type: long}
          - {name: at, type: timestamp, format: '%s'}
          - {name: country, type: string}
        filters:
        - {type: row, where: id > 0}
        """;
    private static final long DAY = 86_400;

    @TempDir
    Path folder;

    private final SinkHarness harness = new SinkHarness();

    private Output output() throws IOException {
        return Output.local(folder.resolve("out"));
    }

    private FileSink sink(String records, String path, String... more) throws IOException {
        return (FileSink) Components.create(
                Sink.class,
                "hdfs",
                Components.with(
                        List.of(
                                "hdfs.path=" + output().uri() + path,
                                "hdfs.fileType=Parquet",
                                "hdfs.timeZone=UTC",
                                "records=" + Files.writeString(folder.resolve("records.yml"), records)),
                        more));
    }

    private static String order(int id, long at, String country) {
        return "{\"id\":" + id + ",\"at\":" + at + ",\"country\":\"" + country + "\"}";
    }

    private List<String> query(String columns) throws Exception {
        return DuckDb.query("select " + columns + " from "
                + DuckDb.table(output(), Files.createTempDirectory(folder, "copy")) + " order by 1");
    }

    private List<String> markers() throws IOException {
        return output().names().stream()
                .filter(name -> name.endsWith("_SUCCESS"))
                .toList();
    }

    @Test
    void aRowLandsInItsOwnDayAndItsValueStaysText() throws Exception {
        harness.deliver(
                sink(ORDERS, "/dt=%Y-%m-%d/c=%{country}"),
                Events.of(
                        order(1, DAY, "KR"), order(0, 0, "dropped"), order(2, 0, "../a=b"), "\ufeff{\"id\":3}\r", ""));
        assertThat(query("id, dt, c")).containsExactly("1|1970-01-02|KR", "2|1970-01-01|../a=b", "3|2024-03-05|null");
        assertThat(output().names()).allMatch(name -> name.matches("dt=[^/]+/c=[^/]+/FlumeData.\\d+.parquet"));
        assertThat(harness.deadLetters()).isEmpty();
    }

    @Test
    void aBadEventGivesNoRowAndItsReasonHasNoData() throws Exception {
        String half = "[" + order(2, 0, "") + ",{\"id\":\"secret\"}]";
        harness.deliver(
                sink(ORDERS, ""), Events.of(order(1, 0, ""), half, "{secret", order(3, 1L << 50, ""), order(4, 0, "")));
        assertThat(query("id")).containsExactly("1", "4");
        assertThat(harness.deadLetters())
                .containsExactly(
                        new TestContext.DeadLetter(half, "column id: the value is not a whole number"),
                        new TestContext.DeadLetter("{secret", "the value is not valid JSON"),
                        new TestContext.DeadLetter(
                                order(3, 1L << 50, ""), "column at: the value is too far from 1970 for micros"));
    }

    @Test
    void csvEventsSkipTheirHeaderAndFilesKeepToTheirCount() throws Exception {
        harness.deliver(
                sink(
                        "parser: {type: csv, skip_header_lines: 1, columns: [{name: a, type: string}]}",
                        "",
                        "hdfs.rollCount=2"),
                Events.of("a", "x", "y\nz"));
        assertThat(query("a")).containsExactly("x", "y", "z");
        assertThat(output().names()).hasSize(2);
    }

    @Test
    void nothingIsWrittenBeforeTheFilesAreDue() throws Exception {
        try (SinkWriter writer = sink(ORDERS, "", "hdfs.fileType=Avro").open(harness)) {
            writer.write(Events.of(order(1, 0, "")));
            harness.clock().advance(Duration.ofSeconds(299));
            assertThat(writer.wantsCommit()).isFalse();
            harness.clock().advance(Duration.ofSeconds(1));
            assertThat(writer.wantsCommit()).isTrue();
            harness.commit(writer);
        }
        assertThat(output().names()).singleElement().asString().endsWith(".avro");
    }

    @Test
    void aMarkerWaitsForTheSlowestStreamAndSurvivesARestart() throws Exception {
        FileSink sink = sink(ORDERS, "/%Y-%m/%{country}", "hdfs.successDelay=60");
        harness.deliver(sink, Events.of(order(1, 0, "KR"), order(2, 31 * DAY + 59, "KR")));
        assertThat(markers()).isEmpty();
        try (SinkWriter writer = sink.open(harness)) {
            writer.write(Events.of(order(3, 31 * DAY + 60, "KR"), order(5, 31 * DAY + 60, "KR")));
            writer.write(Events.of(order(4, DAY, "DE")).derivedFrom(Events.ofStream("slow", 0, 1), event -> event));
            harness.finish(writer);
            assertThat(markers()).isEmpty();
            harness.clock().advance(Duration.ofMinutes(2));
            harness.finish(writer);
        }
        assertThat(markers()).containsExactly("1970-01/_SUCCESS");
    }

    @Test
    void rowsWithoutATimeDoNotMoveEventTime() throws Exception {
        harness.deliver(
                sink(ORDERS, "/%Y", "hdfs.successDelay=0"),
                Events.of(order(1, 0, ""), "{\"id\":2}", "{\"id\":3}", "{\"id\":4}")
                        .withHeader(
                                "timestamp",
                                HeaderValues.of(Long.toString(harness.clock().millis()))));
        assertThat(markers()).isEmpty();
    }

    @Test
    void aDateInTheFutureMarksNothingThatIsStillOpen() throws Exception {
        long now = harness.clock().instant().getEpochSecond();
        harness.deliver(
                sink(ORDERS, "/%Y-%m-%d", "hdfs.successDelay=0"),
                Events.of(order(1, now - DAY, ""), order(2, now, ""), order(4, now, ""), order(3, now + 9 * DAY, "")));
        assertThat(markers()).hasSize(1).allMatch(output().names().subList(0, 2)::contains);
    }

    @Test
    void aTextPartitionIsMarkedOnlyOnceItsFileIsFinished() throws Exception {
        try (SinkWriter writer = HdfsSinkTest.sinkFor(
                        output(), "hdfs.path=" + output().uri() + "/%Y", "hdfs.timeZone=UTC", "hdfs.successDelay=0")
                .open(harness)) {
            writer.write(Events.of("old", "new", "newer")
                    .withHeader(
                            "timestamp", HeaderValues.ofNumbers(new long[] {0, 400 * DAY * 1000, 401 * DAY * 1000})));
            harness.commit(writer);
            assertThat(markers()).isEmpty();
            harness.finish(writer);
        }
        assertThat(markers()).containsExactly("1970/_SUCCESS");
    }

    @Test
    void aCrashAtAnyStepLeavesTheCommittedRowsInWholeFiles() throws Exception {
        CrashPoints points = new CrashPoints();
        FileSink sink = sink(ORDERS, "/%d/%{country}", "hdfs.successDelay=0");
        List<String> committed = new ArrayList<>();
        int step = 0;
        for (boolean survived = false; !survived; step++) {
            int first = 3 * step + 1;
            points.crashAfter(step);
            harness.clock().advance(Duration.ofSeconds(1));
            try (SinkWriter writer = sink.open(harness, points.stores())) {
                writer.write(Events.of(order(first, 0, "a"), order(first + 1, DAY, "b"), order(first + 2, DAY, "b")));
                harness.record(writer.prepare());
                committed.addAll(Events.numbers(first, first + 3));
                writer.publish();
                survived = true;
            } catch (CrashPoints.Crash e) {
                harness.deliver(sink);
            }
        }
        assertThat(step).isGreaterThan(8);
        assertThat(query("id")).isEqualTo(committed).hasSizeGreaterThan(2);
        assertThat(output().names()).noneMatch(name -> name.contains("/.")).contains("01/_SUCCESS");
    }

    @Test
    void aMistakeInTheRecordsNamesItsLine() {
        assertThatThrownBy(() -> sink(ORDERS.replace("type: long", "type: lung"), ""))
                .hasMessageContaining("records.yml:4");
        assertThatThrownBy(() -> sink(ORDERS, "", "hdfs.timeColumn=id"))
                .hasMessageContaining("the timestamp columns are [at]");
    }

    @Test
    void headersAreColumnsAndUnusedMembersAreCounted() throws Exception {
        String records = """
            parser: {type: jsonl, columns: [{name: id, type: long}]}
            header_columns:
            - {name: topic, type: string}
            - {name: position, type: long, header: offset}
            - {name: everything, type: json, header: '*'}
            formatter: {codec: zstd}
            """;
        Batch events = Events.of("{\"id\":1,\"a\":1,\"b\":2}", "{\"ID\":2}", "{\"id\":null}")
                .withHeader("topic", HeaderValues.of("orders"))
                .withHeader("offset", HeaderValues.ofNumbers(new long[] {7, 8, 9}));

        harness.deliver(sink(records, ""), events);

        assertThat(query("position, topic, id, everything->>'offset'"))
                .containsExactly("7|orders|1|7", "9|orders|null|9");
        assertThat(harness.deadLetters())
                .containsExactly(new TestContext.DeadLetter("{\"ID\":2}", "the record has none of the columns"));
        assertThat(harness.counter("UnusedMemberCount").getCount()).isEqualTo(2);
    }

    @Test
    void aDateNamesItsOwnDayInAnyZone() throws Exception {
        harness.deliver(
                sink(
                        "parser: {type: csv, columns: [{name: day, type: date}]}",
                        "/dt=%Y-%m-%d",
                        "hdfs.timeZone=America/New_York"),
                Events.of("2024-03-05"));

        assertThat(query("day::varchar, dt")).containsExactly("2024-03-05|2024-03-05");
    }

    @Test
    void rowsKeepTheirOrderInEachPartitionAlthoughAllCoresParseThem() throws Exception {
        Random random = new Random(1609);
        List<String> orders = IntStream.rangeClosed(1, 200_000)
                .mapToObj(id -> order(id, random.nextInt(2) * DAY, "c" + random.nextInt(3)))
                .toList();

        harness.deliver(sink(ORDERS, "/dt=%Y-%m-%d/c=%{country}"), Events.of(orders));

        assertThat(output().names()).hasSize(6);
        assertThat(DuckDb.query(
                        "select count(*), count(*) filter (id < before) from (select id, lag(id) over (partition by filename order by file_row_number) as before"
                                + " from read_parquet('" + folder
                                + "/out/*/*/*', filename = true, file_row_number = true))"))
                .containsExactly("200000|0");
    }
}
