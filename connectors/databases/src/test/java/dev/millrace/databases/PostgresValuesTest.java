package dev.millrace.databases;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.config.Origin;
import dev.millrace.api.config.Registry;
import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Data;
import dev.millrace.api.load.Input;
import dev.millrace.api.page.BadDataException;
import dev.millrace.api.page.Page;
import dev.millrace.records.config.YamlReader;
import dev.millrace.testkit.Database;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PostgresValuesTest {
    private Database.Fresh db;
    private ValueLoads loads;

    @BeforeEach
    void prepare(@TempDir Path folder) throws SQLException {
        db = Database.POSTGRESQL.fresh();
        loads = new ValueLoads(db, folder);
    }

    @Test
    void theServersTextIsNotRewritten() throws Exception {
        db.sql("""
            CREATE TABLE t (a TIMETZ, b INT[], c JSONB, d NUMERIC, e NUMERIC(5,2), f POINT, g TIME, h REAL, i NUMERIC(15,-9));
            INSERT INTO t VALUES ('10:11:12+09', '{1,2}', '[1.10, 100000000.5]', 0.000000100, 'NaN', '(1,2)', '24:00', 0.1, 2e23);
            CREATE TABLE u (LIKE t)""");
        assertThat(loads.rows("table: t"))
                .containsExactly(
                        "10:11:12+09|{1,2}|[1.10,100000000.5]|0.000000100|NaN|(1,2)|24:00:00|0.1|200000000000000000000000");
        loads.copy("table: t", db, "table: u, mode: insert");
        assertThat(db.sql("SELECT u::text FROM u")).isEqualTo(db.sql("SELECT t::text FROM t"));
    }

    @Test
    void arraysAndHstoreLoadAsJson() throws Exception {
        db.sql("""
            CREATE EXTENSION hstore;
            CREATE TABLE t (a NUMERIC[], b TEXT[], c BOOLEAN[], d JSONB[], e HSTORE, f HSTORE, g INT[]);
            INSERT INTO t VALUES ('{{1.10,NULL},{NaN,-2}}', ARRAY['NULL', NULL, '', 'a,"b"\\ {}', '1'], '[0:1]={t,f}',
              ARRAY['{"k": 1.0}'::jsonb], 'a=>"x\\"y", b=>NULL', '', '{}')""");
        String json = "{type: json}";
        assertThat(loads.lines(
                        "table: t, default_column_options: {ARRAY: " + json + "}, column_options: {e: " + json
                                + ", f: {value_type: json}}",
                        "",
                        "type: jsonl"))
                .containsExactly("""
                    {"a":[[1.10,null],["NaN",-2]],"b":["NULL",null,"","a,\\"b\\"\\\\ {}","1"],"c":[true,false],\
                    "d":[{"k":1.0}],"e":{"a":"x\\"y","b":null},"f":{},"g":[]}""");
    }

    @ParameterizedTest
    @ValueSource(strings = {"DATE", "TIMESTAMP", "TIMESTAMPTZ"})
    void infinityFailsClearlyAndArrivesAsAString(String type) throws Exception {
        db.sql("CREATE TABLE t (a " + type + "); CREATE TABLE u (LIKE t);"
                + "INSERT INTO t VALUES (NULL), ('infinity'), ('-infinity')");
        assertThatThrownBy(() -> loads.rows("table: t"))
                .isInstanceOf(BadDataException.class)
                .hasMessageContainingAll("row 2", "column a", "\"infinity\"", "{a: {type: string}}");
        loads.copy("table: t, column_options: {a: {type: string}}", db, "table: u, mode: insert");
        assertThat(db.sql("SELECT a::text FROM u")).containsExactly("null", "infinity", "-infinity");
    }

    @ParameterizedTest
    @ValueSource(strings = {"DATE", "TIMESTAMP", "TIMESTAMPTZ"})
    void distantYearsArriveOrFailClearly(String type) throws Exception {
        db.sql("CREATE TABLE t (a " + type + "); CREATE TABLE u (LIKE t); INSERT INTO t VALUES"
                + " ('0044-03-15 BC'), ('0001-12-31 BC'), ('0001-01-01'), ('1582-10-10'), ('12345-01-01')");
        loads.copy(
                "table: t, default_timezone: Asia/Tokyo", db, "table: u, mode: insert, default_timezone: Asia/Tokyo");
        assertThat(db.sql("SELECT a::text FROM u")).isEqualTo(db.sql("SELECT a::text FROM t"));
        assertThat(loads.rows("table: t")).startsWith("-0043-03-15 00:00:00").endsWith("12345-01-01 00:00:00");
        assertThatThrownBy(() -> loads.copy("table: t", Database.MARIADB.fresh(), "table: u, mode: insert"))
                .hasMessageContainingAll("t:1", "column a", "outside the years");
    }

    @Test
    void aNulInTextIsRefusedWithItsRowAndColumn() {
        assertThatThrownBy(() -> loads.run(
                        "type: config, columns: [{name: v, type: string}], values: [[[a], [\"b\\0c\"]]]",
                        "",
                        db.options() + ", table: t, mode: insert"))
                .isInstanceOf(BadDataException.class)
                .hasMessageContainingAll(":2: column v", "NUL");
    }

    @Test
    void anIncrementalReadHoldsEqualNumbersEqual() throws Exception {
        db.sql("CREATE TABLE t (n NUMERIC); INSERT INTO t VALUES (10), (10.0), (10.00)");
        String in = "table: t, incremental: true, incremental_columns: [n]";
        assertThat(loads.rows(in)).hasSize(3);
        assertThat(loads.rows(in)).isEmpty();
    }

    private static final String TYPED_TABLE = """
        CREATE TABLE t (i INT, r REAL, n NUMERIC(38,10), d DATE, h TIME, b BYTEA, l TIMESTAMP, z TIMESTAMPTZ, a INT[], s TEXT[]);
        INSERT INTO t VALUES (1, 0.1, 1234567890123456789012345678.0123456789, '2026-03-14', '10:11:12.5', '\\xff00', '2026-03-08 02:30',
          '2026-03-14Z', '{1,NULL}', ARRAY['a,"b"\\', 'NULL', '']), (NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{}')""";

    private List<String> describe(String table) throws SQLException {
        return db.sql("SELECT format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = '" + table
                + "'::regclass AND attnum > 0 ORDER BY attnum");
    }

    @ParameterizedTest
    @ValueSource(strings = {"parquet", "avro", "table"})
    void aNewTableGetsTheTypesAndTheValuesOfItsSource(String through) throws Exception {
        db.sql(TYPED_TABLE);

        if (through.equals("table")) {
            loads.copy("table: t", db, "table: u, mode: replace");
        } else {
            Path file = loads.file("table: t", "", "type: " + through);
            loads.run(
                    "type: file, path_prefix: " + file + ", parser: {type: " + through + "}",
                    "",
                    db.options() + ", table: u, mode: replace, default_timezone: America/New_York");
        }

        assertThat(describe("u")).isEqualTo(describe("t"));
        assertThat(db.sql("SELECT u::text FROM u")).isEqualTo(db.sql("SELECT t::text FROM t"));
    }

    @Test
    void anArrayThatAListCannotHoldNamesItsRow() throws Exception {
        db.sql("CREATE TABLE t AS SELECT '{1}'::int[] AS a UNION ALL SELECT '{{1},{2}}'");

        assertThatThrownBy(() -> loads.file("table: t", "", "type: parquet"))
                .hasMessageContainingAll("t:2", "column a", "load the column as json");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 10})
    void aLargeTableIsReadAsItWasAtOneMomentHoweverManyConnectionsAreAllowed(int connections) throws Exception {
        String user = "reader" + db.name();
        db.sql(
                "CREATE TABLE t AS SELECT i::bigint * i - 99 AS id, 'v' AS v FROM generate_series(1, 120000) i; ALTER TABLE t ADD PRIMARY KEY (id); ANALYZE t;"
                        + "CREATE ROLE " + user + " LOGIN CONNECTION LIMIT " + connections + "; GRANT SELECT ON t TO "
                        + user);
        List<String> before = db.sql("SELECT id, v FROM t ORDER BY id");
        String config = "{" + db.options().replaceFirst("user: \\w+", "user: " + user) + ", table: t}";
        Input input = Settings.tree(YamlReader.parse(config, Origin.of("test.yml")), Registry.load(), warning -> {})
                .create(Input.class);
        List<String> read = new ArrayList<>();

        try (Input.Plan plan = input.plan(Input.Purpose.FULL_RUN)) {
            db.sql("UPDATE t SET id = -id - 100, v = 'moved' WHERE id % 7 = 0");
            plan.read(Data.NONE, task -> {
                Page page = task.read();
                IntStream.range(0, page.size())
                        .forEach(row -> read.add(
                                page.values(row).get(0) + "|" + page.values(row).get(1)));
            });
            assertThat(db.sql("SELECT count(*) FROM pg_stat_activity WHERE usename = '" + user + "'"))
                    .containsExactly(connections == 1 ? "1" : "2");
        }

        assertThat(read.equals(before)).isTrue();
    }
}
