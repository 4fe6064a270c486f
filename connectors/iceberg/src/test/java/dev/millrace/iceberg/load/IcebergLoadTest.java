package dev.millrace.iceberg.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.config.Node;
import dev.millrace.api.config.Registry;
import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Data;
import dev.millrace.api.load.Input;
import dev.millrace.api.load.Output;
import dev.millrace.api.page.Cells;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.Origin;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.Schema;
import dev.millrace.bulk.LoadConfig;
import dev.millrace.bulk.run.Coordinator;
import dev.millrace.bulk.run.Meter;
import dev.millrace.bulk.run.RunFiles;
import dev.millrace.iceberg.Tables;
import dev.millrace.records.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.encryption.EncryptedFiles;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class IcebergLoadTest {
    private static final String TABLE = "shop.orders";
    private static final String COLUMNS = "{name: id, type: long}, {name: c, type: string}";

    @TempDir
    Path folder;

    private Tables tables() {
        return Tables.local(folder);
    }

    private String table(String more) {
        return "{type: iceberg, table: " + TABLE + ", catalog: " + Json.text(tables().catalog()) + ", " + more + "}";
    }

    private void run(String in, String out) throws IOException {
        Path config = Files.writeString(
                folder.resolve("config.yml"),
                "in: " + in + "\nout: " + out + "\nexec: {max_threads: 1, reject_dir: " + folder + "/rejects}");
        new Coordinator(
                        new RunFiles(config, Optional.empty(), Optional.empty(), Optional.empty(), folder),
                        node -> new LoadConfig(Settings.tree(node, Registry.load(), warning -> {})),
                        new Meter(),
                        note -> {})
                .run();
    }

    private void load(String columns, String options, String... lines) throws IOException {
        Files.writeString(folder.resolve("in.jsonl"), String.join("\n", lines).replace('\'', '"') + "\n");
        run(
                "{type: file, path_prefix: " + folder
                        + "/in.jsonl, parser: {type: jsonl, default_timestamp_format: '%Y-%m-%d %H:%M:%S.%N', columns: ["
                        + columns + "]}}",
                table(options));
    }

    private List<String> export(String in) throws IOException {
        run(in, "{type: file, path_prefix: " + folder + "/out/, file_ext: jsonl, formatter: {type: jsonl}}");
        return dev.millrace.testkit.Output.local(folder.resolve("out")).finishedLines();
    }

    @Test
    void theModesAddReplaceOrReplacePartitions() throws IOException {
        load(COLUMNS, "partition_by: [c, bucket(1, id)]", "{'id':1,'c':'a'}", "{'id':2,'c':'b'}");
        load(COLUMNS, "mode: append", "{'id':3,'c':'a'}");
        assertThat(tables().rows(TABLE)).containsExactlyInAnyOrder("1|a", "2|b", "3|a");
        load(COLUMNS, "mode: replace_partitions", "{'id':4,'c':'a'}");
        assertThat(tables().rows(TABLE)).containsExactlyInAnyOrder("2|b", "4|a");
        load(COLUMNS, "mode: replace", "{'id':5,'c':'c'}");
        assertThat(tables().rows(TABLE)).containsExactly("5|c");
        assertThat(tables().with(TABLE, Table::properties).keySet()).noneMatch(key -> key.startsWith("millrace.load"));
    }

    @Test
    void aFailedRunChangesNoRow() throws IOException {
        load(COLUMNS, "", "{'id':1,'c':'a'}");
        assertThatThrownBy(() -> load(COLUMNS, "mode: replace", "{'id':2}", "{'id':'x'}"))
                .hasMessageContaining("in.jsonl:2");
        assertThat(tables().rows(TABLE)).containsExactly("1|a");
        assertThat(tables().unreferenced(TABLE)).isEmpty();
    }

    @Test
    void aCommitIsMadeOnceAndAKilledRunsFilesAreRemoved() throws IOException {
        Output output = Settings.tree(
                        Node.of(
                                Map.of("type", "iceberg", "table", TABLE, "catalog", tables().catalog()),
                                dev.millrace.api.config.Origin.GENERATED),
                        Registry.load(),
                        warning -> {})
                .create(Output.class);
        Schema schema = new Schema(List.of(new Field("id", ColumnType.LONG)));
        Output.Job job = new Output.Job(schema, 1, "owner", false);
        List<Data> reports = new ArrayList<>();
        for (long id = 0; id < 2; id++) {
            try (Output.Load killed = output.begin(job);
                    Output.Writer writer = killed.open(0)) {
                Cells ids = new Cells(ColumnType.LONG, 1);
                ids.setLong(0, id);
                writer.encode(Page.of(List.of(ids), 1, new Origin.Counted("test", 0)))
                        .write();
                writer.finish();
                reports.add(writer.report());
            }
        }
        for (int attempt = 0; attempt < 2; attempt++) {
            try (Output.Load recovery = output.begin(job)) {
                assertThat(recovery.holds(reports.get(1))).isTrue();
                recovery.commit(reports.subList(1, 2));
            }
        }
        assertThat(tables().unreferenced(TABLE)).hasSize(1);
        output.discardStaged("owner");
        assertThat(tables().rows(TABLE)).containsExactly("1");
        assertThat(tables().unreferenced(TABLE)).isEmpty();
    }

    @Test
    void everyTypeComesBackAsItWent() throws IOException {
        String columns = """
            {name: b, type: boolean}, {name: i, type: int}, {name: f, type: float}, {name: d, type: decimal, precision: 9, scale: 2},
            {name: w, type: decimal, precision: 30, scale: 3}, {name: day, type: date}, {name: t, type: time, precision: 3},
            {name: at, type: timestamp}, {name: l, type: local_timestamp}, {name: y, type: binary},
            {name: m, type: map, key: {type: long}, value: {type: list, element: {type: struct, fields: [{name: on_day, type: date}]}}}""".replace('\n', ' ');
        load(
                columns,
                "partition_by: [month(day), b, w]",
                "{'b':true,'i':-7,'f':0.1,'d':1.5,'w':123456789012345678901.25,'day':'1969-12-31','t':'07:08:09.5','at':'2024-03-05 07:08:09.123456',"
                        + "'l':'2024-03-05 07:08:09.0','y':'\\\\x00ff','m':{'1':[{'on_day':'2024-01-02'},null],'2':[]}}",
                "{'b':null}");
        List<String> direct = export("{type: file, path_prefix: " + folder
                + "/in.jsonl, parser: {type: jsonl, default_timestamp_format: '%Y-%m-%d %H:%M:%S.%N', columns: ["
                + columns + "]}}");
        assertThat(export(table(""))).hasSize(2).containsExactlyInAnyOrderElementsOf(direct);
    }

    @Test
    void equalityDeletesAreHonouredAlsoOnAColumnThatIsNotRead() throws IOException {
        load(COLUMNS, "", "{'id':1,'c':'a'}", "{'id':2,'c':'b'}");
        long before = tables().with(TABLE, table -> {
            org.apache.iceberg.Schema key = table.schema().select("id");
            var deletes = new GenericFileWriterFactory.Builder(table)
                    .equalityFieldIds(new int[] {1})
                    .equalityDeleteRowSchema(key)
                    .build()
                    .newEqualityDeleteWriter(
                            EncryptedFiles.plainAsEncryptedOutput(
                                    table.io().newOutputFile(table.location() + "/data/deletes.parquet")),
                            table.spec(),
                            null);
            try (deletes) {
                deletes.write(GenericRecord.create(key).copy("id", 1L));
            }
            long snapshot = table.currentSnapshot().snapshotId();
            table.newRowDelta().addDeletes(deletes.toDeleteFile()).commit();
            return snapshot;
        });
        assertThat(export(table("columns: [c]"))).containsExactly("{\"c\":\"b\"}");
        assertThat(export(table("snapshot_id: " + before))).hasSize(2);
    }

    @Test
    void anExecutorReadsTheSnapshotThatWasPlanned() throws IOException {
        load(COLUMNS, "", "{'id':1,'c':'a'}");
        Input input = Settings.tree(
                        Node.of(
                                Map.of("type", "iceberg", "table", TABLE, "catalog", tables().catalog()),
                                dev.millrace.api.config.Origin.GENERATED),
                        Registry.load(),
                        warning -> {})
                .create(Input.class);
        List<Object> ids = new ArrayList<>();
        try (Input.Plan plan = input.plan(Input.Purpose.FULL_RUN)) {
            load(COLUMNS, "mode: replace", "{'id':2,'c':'b'}");
            try (Input.TaskReader executor = input.attach(Input.Purpose.FULL_RUN, plan.shared())) {
                executor.read(
                        plan.tasks().get(0),
                        page -> ids.add(page.read().column(0).get(0)));
            }
        }
        assertThat(ids).containsExactly(1L);
    }
}
