package dev.millrace.iceberg.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.millrace.api.Batch;
import dev.millrace.api.sink.Backlog;
import dev.millrace.api.sink.Sink;
import dev.millrace.api.sink.SinkWriter;
import dev.millrace.iceberg.Tables;
import dev.millrace.iceberg.catalog.OpenCatalog;
import dev.millrace.iceberg.table.Compaction;
import dev.millrace.testkit.Database;
import dev.millrace.testkit.Events;
import dev.millrace.testkit.HdfsCluster;
import dev.millrace.testkit.Scratch;
import dev.millrace.testkit.SinkHarness;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IcebergSinkTest {
    private static final String TABLE = "shop.orders";

    private final SinkHarness context = new SinkHarness();

    @TempDir
    Path folder;

    private Tables tables() {
        return Tables.local(folder);
    }

    private Sink sink(String columns, String... settings) throws IOException {
        return tables().sink(
                        folder,
                        "parser: {type: jsonl, default_timestamp_format: '%Y-%m-%dT%H:%M:%S.%N%z', columns: [" + columns
                                + "]}",
                        settings);
    }

    private static Batch json(String... events) {
        return Events.of(
                Stream.of(events).map(event -> event.replace('\'', '"')).toList());
    }

    @Test
    void rowsGoToThePartitionsThatIcebergComputes() throws Exception {
        Random random = new Random(1);
        List<String> events = new ArrayList<>(List.of("{'id':0}", "{'id':0,'s':'../" + "é".repeat(300) + "'}"));
        for (int id = 0; id < 200; id++) {
            events.add("{'id':%d,'at':'%s','s':'%s','price':%d.25}"
                    .formatted(
                            random.nextLong(),
                            Instant.ofEpochSecond(random.nextInt(4000) - 2000, 1000),
                            "abc".substring(random.nextInt(2)),
                            random.nextInt(2)));
        }
        context.deliver(
                sink(
                        "{name: id, type: long}, {name: at, type: timestamp}, {name: s, type: string}, {name: price, type: decimal, precision: 9, scale: 2}",
                        "partitionBy=days(at), bucket(id, 3), s, truncate(100, price)"),
                json(events.toArray(String[]::new)));
        assertThat(context.deadLetters()).isEmpty();
        int rows = tables().with(TABLE, table -> {
            int count = 0;
            try (CloseableIterable<FileScanTask> tasks = table.newScan().planFiles()) {
                for (FileScanTask task : tasks) {
                    // Without the partition's constants, the reader gives what the file holds.
                    try (CloseableIterable<Record> records = FormatModelRegistry.<Record, Object>readBuilder(
                                    FileFormat.PARQUET, Record.class, table.io().newInputFile(task.file()))
                            .project(table.schema())
                            .build()) {
                        for (Record record : records) {
                            PartitionKey key = new PartitionKey(table.spec(), table.schema());
                            key.partition(
                                    new InternalRecordWrapper(table.schema().asStruct()).wrap(record));
                            assertThat(table.spec().partitionToPath(task.partition()))
                                    .isEqualTo(key.toPath());
                            count++;
                        }
                    }
                }
            }
            return count;
        });
        assertThat(rows).isEqualTo(events.size());
        assertThat(tables().files(TABLE))
                .allMatch(file -> file.lowerBounds().containsKey(1)
                        && file.nullValueCounts().get(1) == 0);
    }

    @Test
    void newAndWiderColumnsChangeTheTableAndOthersAreRefused() throws Exception {
        context.deliver(
                sink("{name: id, type: int}, {name: p, type: struct, fields: [{name: a, type: long}]}"),
                json("{'id':1,'p':{'a':2}}"));
        context.deliver(
                sink(
                        "{name: note, type: json}, {name: ID, type: long}, {name: p, type: struct, fields: [{name: b, type: string}]}"),
                json("{'ID':5000000000,'note':[1],'p':{'b':'x'}}"));
        context.deliver(sink("{name: id, type: int}"), json("{'id':3}"));
        assertThat(tables().rows(TABLE))
                .containsExactlyInAnyOrder("1|Record(2, null)|null", "5000000000|Record(null, x)|[1]", "3|null|null");
        Sink text = sink("{name: id, type: string}");
        assertThatThrownBy(() -> text.open(context))
                .hasMessageContaining("the column id")
                .hasMessageContaining("long, which Iceberg cannot change to string");
        assertThatThrownBy(text::probe).hasMessageContaining("cannot change");
    }

    @Test
    void newMembersGetColumnsUpToTheLimitAlsoAfterARestart() throws Exception {
        Sink sink = sink("{name: id, type: long}", "addColumnsUpTo=4");
        context.deliver(
                sink, json("{'id':1,'n':null,'a.b':1}"), json("{'id':2,'n':1}", "{'id':3,'n':1.5,'o':{'k':1}}"));
        context.deliver(sink, json("{'id':4,'n':2,'ok':true,'beyond':1}"));
        assertThat(context.deadLetters()).isEmpty();
        assertThat(tables().rows(TABLE))
                .containsExactlyInAnyOrder(
                        "1|null|null|null", "2|1.0|null|null", "3|1.5|{\"k\":1}|null", "4|2.0|null|true");
        assertThat(context.counter("UnusedMemberCount").getCount()).isEqualTo(3);
    }

    @Test
    void whatATableCannotHoldIsADeadLetter() throws Exception {
        org.apache.iceberg.Schema schema = new org.apache.iceberg.Schema(
                Types.NestedField.required(1, "id", Types.LongType.get()),
                Types.NestedField.optional(2, "tags", Types.ListType.ofRequired(3, Types.StringType.get())));
        try (OpenCatalog catalog = tables().open()) {
            catalog.create(TABLE, PartitionSpec.builderFor(schema).build(), Map.of());
        }
        context.deliver(
                sink(
                        "{name: id, type: long}, {name: tags, type: list, element: {type: string}}, {name: at, type: timestamp, precision: 9}"),
                json(
                        "{'id':1,'tags':['a']}",
                        "{'tags':[]}",
                        "{'id':2,'tags':[null]}",
                        "{'id':3,'at':'2024-01-01T00:00:00.000000001Z'}"));
        assertThat(tables().rows(TABLE)).containsExactly("1|[a]|null");
        assertThat(context.deadLetters()).hasSize(3);
        assertThatThrownBy(() -> sink("{name: other, type: long}").open(context))
                .hasMessageContaining("needs a value in its column id");
    }

    @Test
    void smallFilesAreCompactedAndSnapshotsExpiredWhileTheSinkRuns() throws Exception {
        context.clock().set(Instant.now().plusSeconds(3600));
        Sink sink = sink(
                "{name: id, type: long}",
                "partitionBy=bucket(2, id)",
                "compactAfter=1",
                "tableProperties.history.expire.max-snapshot-age-ms=1");
        try (SinkWriter writer = sink.open(context)) {
            for (int commit = 0; commit < 12; commit++) {
                writer.write(Events.of(Events.numbers(10 * commit, 10 * commit + 10).stream()
                        .map(id -> "{\"id\":" + id + "}")
                        .toList()));
                context.commit(writer);
            }
            await().atMost(Duration.ofMinutes(1))
                    .ignoreExceptions()
                    .until(() -> tables().files(TABLE).size() <= 8
                            && tables().with(TABLE, table -> table.history().size()) == 1);
        }
        assertThat(tables().rows(TABLE)).containsExactlyInAnyOrderElementsOf(Events.numbers(0, 120));
    }

    @Test
    void ofTwoCompactionsOfTheSameFilesOneIsUndone() throws Exception {
        context.deliver(sink("{name: id, type: long}"), json("{'id':1}"), json("{'id':2}"), json("{'id':3}"));
        try (OpenCatalog catalog = tables().open()) {
            Compaction other = new Compaction(catalog, catalog.find(TABLE).orElseThrow(), Clock.systemUTC());
            Compaction slow = new Compaction(catalog, catalog.find(TABLE).orElseThrow(), Clock.systemUTC());
            assertThat(slow.run(Duration.ofHours(1), () -> false)).isZero();
            assertThat(slow.run(Duration.ZERO, () -> {
                        assertThatCode(() -> other.run(Duration.ZERO, () -> false))
                                .doesNotThrowAnyException();
                        return false;
                    }))
                    .isZero();
        }
        assertThat(tables().rows(TABLE)).containsExactlyInAnyOrder("1", "2", "3");
        assertThat(tables().files(TABLE)).hasSize(1);
        assertThat(tables().unreferenced(TABLE)).hasSize(3);
    }

    @Test
    void aTableWorksOnHdfsAndInPostgresql() throws Exception {
        String warehouse = HdfsCluster.shared().newFolder().uri();
        Database.Fresh database = Database.POSTGRESQL.fresh();
        Tables inPostgres = new Tables(Map.of(
                "type",
                "jdbc",
                "uri",
                "jdbc:postgresql://" + Scratch.LOOPBACK + ":" + database.port() + "/" + database.name(),
                "jdbc.user",
                "postgres",
                "warehouse",
                warehouse + "/b"));
        for (Tables tables : List.of(new Tables(Map.of("warehouse", warehouse + "/a")), inPostgres)) {
            new SinkHarness().deliver(tables.sink(folder, OneTableTest.NUMBERS), Events.of("1"), Events.of("2"));
            assertThat(tables.rows(TABLE)).containsExactlyInAnyOrder("1", "2");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        table=orders                     | write a namespace and a table
        partitionBy=week(id)             | the transforms are
        partitionBy=day(id)              | Invalid source type
        partitionBy=bucket(id)           | take a number and a column
        partitionBy=idd                  | there is no column named idd
        catalog.warehouse=s3://lake/x    | safe only on HDFS or the local disk
        catalog.type=rest                | needs a uri
        catalog.s3.sse.type=strong       | s3.sse.type is
        """)
    void badSettingsSayWhatToWrite(String setting, String message) {
        assertThatThrownBy(() -> sink("{name: id, type: long}", setting)).hasMessageContaining(message);
    }

    @Test
    void aPreviewNamesTheTableAndThePartitionAndCreatesNeither() throws Exception {
        assertThat(sink("{name: c, type: string}", "partitionBy=c").preview(json("{'c':'KR'}"), context))
                .contains("table shop.orders c=KR/");
        assertThat(folder.resolve("warehouse")).doesNotExist();
    }

    @Test
    void theWatermarkFollowsThePartitionsTimeAndThenTheClock() throws Exception {
        Sink sink = sink("{name: born, type: timestamp}, {name: at, type: timestamp}", "partitionBy=day(at)");
        String row = "{'born':'1970-01-01T00:00:01.0+0000','at':'1970-01-03T00:00:00.25+0000'}";
        try (SinkWriter writer = sink.open(context)) {
            writer.write(json(row, row, row, "{'at':'2999-01-01T00:00:00.0+0000'}", "{}"));
            writer.catchUp();
            assertThat(context.counter("WatermarkMillis").getCount())
                    .isEqualTo(Duration.ofDays(2).toMillis() + 250);

            context.clock().advance(Duration.ofMinutes(2));
            context.setBacklog(
                    new Backlog(Set.of(), false, OptionalLong.of(context.clock().millis())));
            writer.catchUp();
            assertThat(context.counter("WatermarkMillis").getCount())
                    .isEqualTo(context.clock().millis());
        }
    }
}
