package dev.millrace.databases;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.page.BadDataException;
import dev.millrace.testkit.Database;
import java.nio.file.Path;
import java.sql.SQLException;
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
}
