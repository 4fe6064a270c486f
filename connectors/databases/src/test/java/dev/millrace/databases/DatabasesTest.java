package dev.millrace.databases;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.config.Registry;
import dev.millrace.api.config.Settings;
import dev.millrace.bulk.LoadConfig;
import dev.millrace.bulk.run.Coordinator;
import dev.millrace.bulk.run.Meter;
import dev.millrace.bulk.run.RunFiles;
import dev.millrace.testkit.Database;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

@org.junit.jupiter.params.ParameterizedClass
@EnumSource(Database.class)
class DatabasesTest {
    private static final String PAIRS = "[{name: id, type: long}, {name: v, type: string}]";

    @TempDir
    Path folder;

    private final Database server;
    private final Database.Fresh db;

    DatabasesTest(Database server) throws SQLException {
        this.server = server;
        db = server.fresh();
    }

    private void run(String in, String out, boolean incremental) throws IOException {
        Path config = Files.writeString(folder.resolve("config.yml"), "in: {" + in + "}\nout: {" + out + "}\n");
        RunFiles files = new RunFiles(
                config,
                Optional.of(folder.resolve("diff.yml")).filter(any -> incremental),
                Optional.empty(),
                Optional.empty(),
                folder);
        new Coordinator(
                        files,
                        node -> new LoadConfig(Settings.tree(node, Registry.load(), warning -> {
                            throw new AssertionError(warning.toString());
                        })),
                        new Meter(),
                        note -> {})
                .run();
    }

    private void write(String columns, String tasks, String options) throws IOException {
        run("type: config, columns: " + columns + ", values: " + tasks, db.options() + ", " + options, false);
    }

    /** The lines that a read of the database gives. */
    private List<String> read(String options, boolean incremental) throws IOException {
        Path part = folder.resolve("p000.00.csv");
        Files.deleteIfExists(part);
        run(
                db.options() + ", " + options,
                "type: file, path_prefix: " + folder
                        + "/p, file_ext: csv, formatter: {type: csv, newline: LF, header_line: " + !incremental + "}",
                incremental);
        return Files.exists(part) ? Files.readAllLines(part) : List.of();
    }

    @Test
    void allSixTypesComeBackAsTheyWent() throws Exception {
        String csv = """
            select,"a ""b` c",서울?,x; DROP TABLE t,At,d.e
            true,-9223372036854775808,0.1,"tab\t, ""q"" \\N \\ 😀
            line",1969-12-31 23:59:59.123456 +0000,"{""k"":[1,""é\\n""]}"
            false,9223372036854775807,1.7976931348623157E308,"",2100-01-01 00:00:00.000000 +0000,[]
            ,,,,,
            """;
        Path file = Files.writeString(folder.resolve("in.csv"), csv);
        run(
                "type: file, path_prefix: " + file
                        + ", parser: {type: csv, escape: '\"', newline: LF, skip_header_lines: 1, skip_empty_rows: false, columns: [{name: select, type: boolean}, {name: 'a \"b` c', type: long}, {name: '서울?', type: double}, {name: 'x; DROP TABLE t', type: string}, {name: At, type: timestamp}, {name: d.e, type: json}]}",
                db.options() + ", table: 'My \"t`', mode: insert",
                false);
        assertThat(read("table: 'My \"t`'", false)).isEqualTo(csv.lines().toList());
        assertThat(db.tables()).containsExactly("My \"t`");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "insert; 1|old 2|old 2|b 3|c 3|d 3|e",
                "insert_direct; 1|old 2|old 2|b 3|c 3|d 3|e",
                "truncate_insert; 2|b 3|c 3|d 3|e",
                "replace; 2|b 3|c 3|d 3|e",
                "merge; 1|old 2|b 3|e",
                "merge_direct; 1|old 2|b 3|e"
            })
    void eachModeGivesItsRowsAndLeavesNoStagingTable(String mode, String rows) throws Exception {
        String options = "table: t, mode: " + mode + (mode.startsWith("merge") ? ", merge_keys: [id]" : "");
        write(PAIRS, "[[[1, old], [2, old]]]", options);
        write(PAIRS, "[[[2, b], [3, c]], [[3, d], [3, e]]]", options);
        assertThat(db.sql("SELECT * FROM t")).containsExactlyInAnyOrder(rows.split(" ", -1));
        assertThat(db.tables()).containsExactly("t");
    }

    @Test
    void aRefusedLoadChangesNothingAndAMendedOneGoesThrough() throws Exception {
        db.sql("CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(3)); INSERT INTO t VALUES (1, 'old')");
        assertThatThrownBy(() -> write(PAIRS, "[[[2, a]], [[2, b]]]", "table: t, mode: truncate_insert"))
                .hasMessageContaining("uplicate");
        assertThatThrownBy(() -> write(PAIRS, "[[[2, too long]]]", "table: t, mode: insert"))
                .hasMessageContaining("too long")
                .hasMessageNotContaining("millrace_");
        assertThatThrownBy(() -> write(PAIRS.replace("v,", "w,"), "[[[2, a]]]", "table: t, mode: insert"))
                .hasMessageContaining("it has no column named w");
        assertThat(db.tables()).containsExactly("t");
        write(
                PAIRS,
                "[[[1, x], [2, b]]]",
                "table: T, mode: merge, merge_rule: ['v = "
                        + (server.speaksMySql() ? "CONCAT(LEFT(v, 1), VALUES(v))" : "LEFT(t.v, 1) || S.v")
                        + "'], after_load: 'INSERT INTO t VALUES (9, NULL)'");
        assertThat(db.sql("SELECT * FROM t")).containsExactlyInAnyOrder("1|ox", "2|b", "9|null");
    }

    @Test
    void localTimesFollowTheirColumnsZoneAndDecimalsKeepEveryDigit() throws Exception {
        db.sql("CREATE TABLE t (a " + (server.speaksMySql() ? "DATETIME" : "TIMESTAMP")
                + ", d DATE, s VARCHAR(9), big DECIMAL(30, 10), small DECIMAL(5, 2))");
        String time = "'2024-01-01 20:00:00 Z'";
        String zones =
                "table: t, default_timezone: Asia/Seoul, column_options: {s: {timezone: UTC, timestamp_format: '%H:%M'}}";
        write(
                "[{name: a, type: timestamp}, {name: d, type: timestamp}, {name: s, type: timestamp}, {name: big, type: string}, {name: small, type: double}]",
                "[[[" + time + ", " + time + ", " + time + ", '12345678901234567890.0000000001', 1.25]]]",
                zones + ", mode: insert");
        assertThat(db.sql("SELECT * FROM t"))
                .singleElement()
                .asString()
                .matches("2024-01-02 05:00:00(.0)?\\|2024-01-02\\|20:00.*");
        assertThat(read(zones + ", default_column_options: {DATE: {type: string}}", false))
                .endsWith("2024-01-01 20:00:00.000000 +0000,2024-01-02,20:00,12345678901234567890.0000000001,1.25");
    }

    @Test
    void anIncrementalReadKeepsItsPlaceAndMissesNoRowThatSharesTheLastValue() throws Exception {
        db.sql(
                "CREATE TABLE t (v VARCHAR(9), at TIMESTAMP(6) NULL); INSERT INTO t VALUES ('a', '2024-01-01 00:00:01.5'), ('b', '2024-01-01 00:00:02.5')");
        String options = "table: t, incremental: true, incremental_columns: [at]";
        assertThat(read(options, true)).hasSize(2);
        assertThat(read(options, true)).isEmpty();
        db.sql("INSERT INTO t VALUES ('b', '2024-01-01 00:00:02.5'), ('c', '2024-01-01 00:00:02.5')");
        assertThat(read(options, true)).map(line -> line.charAt(0)).containsExactlyInAnyOrder('b', 'c');
        assertThat(read(options, true)).isEmpty();
        db.sql("INSERT INTO t VALUES ('d', NULL)");
        assertThatThrownBy(() -> read(options, true)).hasMessageContaining("a row has no at");
    }

    /** Never change a fixture: add one for each new version. */
    @Test
    void version1OfTheWatermarkOpens() throws Exception {
        db.sql("CREATE TABLE t (id INT PRIMARY KEY, n INT NOT NULL); INSERT INTO t VALUES (1, 4), (2, 5), (3, 5)");
        Files.copy(getClass().getResourceAsStream("/fixtures/watermark-1.yml"), folder.resolve("diff.yml"));
        assertThat(read("table: t, incremental: true, incremental_columns: [n]", true))
                .containsExactly("3,5");
    }

    @Test
    void aCompositeKeyAndARawQueryGoOnFromTheLastRecord() throws Exception {
        db.sql(
                "CREATE TABLE t (a INT, b VARCHAR(9), PRIMARY KEY (a, b)); INSERT INTO t VALUES (1, 'x'), (1, 'y'), (2, 'a')");
        assertThat(read("table: t, incremental: true, last_record: [1, x]", true))
                .containsExactly("1,y", "2,a");
        db.sql("INSERT INTO t VALUES (3, ':a')");
        assertThat(read(
                        "query: \"SELECT * FROM t WHERE a > :a AND b = ':a' ORDER BY a\", incremental: true, use_raw_query_with_incremental: true, incremental_columns: [a, b]",
                        true))
                .containsExactly("3,:a");
    }

    @Test
    void anUpdateOfTheLastRowIsReadAgain() throws Exception {
        db.sql("CREATE TABLE t (id INT PRIMARY KEY, n INT NOT NULL); INSERT INTO t VALUES (7, 1)");
        String options = "table: t, incremental: true, incremental_columns: [n]";
        assertThat(read(options, true)).containsExactly("7,1");
        db.sql("UPDATE t SET n = 2");

        assertThat(read(options, true)).containsExactly("7,2");
    }

    @Test
    void aFailingAfterLoadDoesNotGiveTheRowsTwice() throws Exception {
        db.sql("CREATE TABLE t (id INT, v VARCHAR(3)); CREATE INDEX i ON t (id)");
        assertThatThrownBy(
                        () -> write(PAIRS, "[[[1, a]]]", "table: t, mode: insert, after_load: CREATE INDEX i ON t (v)"))
                .isInstanceOf(IOException.class);
        write(PAIRS, "[[[1, a]]]", "table: t, mode: insert");

        assertThat(db.sql("SELECT * FROM t")).containsExactly("1|a");
    }

    @Test
    void bytesAreCopiedAsBytes() throws Exception {
        String type = server.speaksMySql() ? "BLOB" : "BYTEA";
        db.sql("CREATE TABLE t (b " + type + "); CREATE TABLE u (b " + type + "); INSERT INTO t VALUES ('hi')");
        run(db.options() + ", table: t", db.options() + ", table: u, mode: insert", false);

        assertThat(read("table: u", false)).containsExactly("b", "\\x6869");
    }

    @Test
    void aTinyNumberIsNotBentIntoABoolean() throws Exception {
        db.sql("CREATE TABLE t (n " + (server.speaksMySql() ? "TINYINT(1)" : "SMALLINT")
                + "); INSERT INTO t VALUES (2)");

        assertThatThrownBy(() -> read("table: t, column_options: {n: {type: boolean}}", false))
                .hasMessageContainingAll("column n", "column_options: {n: {type: long}}");
        assertThat(read("table: t, column_options: {n: {type: long}}", false)).containsExactly("n", "2");
    }
}
