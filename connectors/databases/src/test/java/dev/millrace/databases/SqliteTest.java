package dev.millrace.databases;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.SQLException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SqliteTest extends JdbcLoads {
    private static final String COLUMNS = "{name: id, type: long}, {name: v, type: string}";

    private JdbcDatabase db;

    @BeforeEach
    void createDatabase() throws SQLException {
        db = JdbcDatabase.Kind.SQLITE.fresh(folder);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            INTEGER | 1.5 | 1.5
            INTEGER | 'n/a' | n/a
            REAL | 'n/a' | n/a
            BOOLEAN | 2 | 2
            DECIMAL(5,2) | 1.234 | 1.234
            DATE | '2024-03-05 10:00' | 2024-03-05 10:00
            DATETIME | '2024-02-30 10:00' | 2024-02-30 10:00
            DATETIME | 1709632800 | 1709632800
            """)
    void aValueOfAnotherTypeFailsTheRunUnlessItIsLoadedAsAString(String type, String literal, String text)
            throws Exception {
        db.sql("CREATE TABLE t (v " + type + ")", "INSERT INTO t VALUES (NULL), (" + literal + ")");

        assertThatThrownBy(() -> read(db, "table: t")).hasMessageContainingAll("t, row 2: column v", text);
        assertThat(read(db, "table: t, column_options: {v: {value_type: string}}"))
                .endsWith("{v:" + text + "}");
    }

    @Test
    void expressionsAndUntypedColumnsAreTypedByTheirValues() throws Exception {
        db.sql("CREATE TABLE t (a, n NUMERIC)", "INSERT INTO t VALUES (NULL, 1), (9007199254740993, 0.5)");
        JdbcDatabase copy = JdbcDatabase.Kind.SQLITE.fresh(folder);

        run(
                db.options() + ", query: 'SELECT a, n, n * 2 AS r, hex(n) AS s FROM t;'",
                copy.options() + ", table: t, mode: insert",
                false);

        assertThat(copy.sql("SELECT type FROM pragma_table_info('t')"))
                .containsExactly("BIGINT", "TEXT", "DOUBLE PRECISION", "TEXT");
        assertThat(copy.sql("SELECT * FROM t")).containsExactly("null|1|2.0|31", "9007199254740993|0.5|1.0|302E35");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            DATETIME | '2024-03-05T10:00:00Z' | '2024-03-05T10:00:01Z'
            DATETIME | 1709632800000 | 1709632800001
            TEXT | '10' | '9'
            REAL | 0.30000000000000004 | 0.31
            `` | 9 | 10
            BLOB | x'00ff' | x'01'
            """)
    void anIncrementalColumnIsComparedAsItIsStored(String type, String first, String second) throws Exception {
        String options = "table: t, incremental: true, incremental_columns: [v]";
        db.sql("CREATE TABLE t (id INTEGER PRIMARY KEY, v " + type + ")", "INSERT INTO t VALUES (1, " + first + ")");

        assertThat(read(db, options)).hasSize(1);
        db.sql("INSERT INTO t VALUES (2, " + first + "), (3, " + second + ")");
        assertThat(read(db, options)).map(row -> row.split(",", -1)[0]).containsExactly("{id:2", "{id:3");
        assertThat(read(db, options)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"REAL, double, NaN", "REAL, long, 9007199254740993", "NUMERIC, string, 12345678901234567890.5"})
    void aValueThatSqliteWouldChangeIsRefused(String sqlType, String type, String value) throws Exception {
        db.sql("CREATE TABLE t (v " + sqlType + ")");

        assertThatThrownBy(() -> write(db, "table: t, mode: insert", "{name: v, type: " + type + "}", "1\n" + value))
                .hasMessageContaining("in_00:2: column v");
        assertThat(db.sql("SELECT * FROM t")).isEmpty();
    }

    @Test
    void timesAreTextsThatSqliteReadsUnlessTheConfigNamesAUnit() throws Exception {
        String time = "2024-03-05 10:00:00.25 +0000";
        write(db, "table: t, mode: insert", "{name: v, type: timestamp}", time);
        write(
                db,
                "table: t, mode: insert, options: {date_precision: milliseconds}",
                "{name: v, type: timestamp}",
                time);

        assertThat(db.sql("SELECT v, unixepoch(v) FROM t"))
                .containsExactly("2024-03-05 10:00:00.250000|1709632800", "1709632800250|null");
        assertThat(read(db, "table: t")).hasSize(2).containsOnly("{v:2024-03-05T10:00:00.25Z}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"merge", "merge_direct"})
    void theLastRowOfAKeyWinsAMerge(String mode) throws Exception {
        write(db, "table: t, merge_keys: [id], mode: " + mode, COLUMNS, "1,a\n2,b\n1,c", "2,d");
        write(db, "table: t, merge_rule: ['v = v || excluded.v'], mode: " + mode, COLUMNS, "2,e\n3,f");

        assertThat(db.sql("SELECT * FROM t ORDER BY id")).containsExactly("1|c", "2|de", "3|f");
    }

    @Test
    void everyStatementOfTheUsersSqlRuns() throws Exception {
        write(
                db,
                "table: t, mode: insert, after_load: 'UPDATE t SET id = id + 1; UPDATE t SET id = id * 10'",
                COLUMNS,
                "1,a");

        assertThat(read(db, "table: t, after_select: DELETE FROM t")).containsExactly("{id:20,v:a}");
        assertThat(db.sql("SELECT * FROM t")).isEmpty();
    }

    @Test
    @Timeout(25)
    void aTableLargerThanTheCacheIsCopiedWithinOneFile() throws Exception {
        db.sql(
                "CREATE TABLE t AS WITH RECURSIVE n (id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n WHERE id < 50000) SELECT id, hex(zeroblob(500)) AS v FROM n");

        run(db.options() + ", table: t", db.options() + ", table: u, mode: replace", false);

        assertThat(db.sql("SELECT COUNT(*), SUM(length(v)) FROM u")).containsExactly("50000|50000000");
    }

    @Test
    void replacingAParentDoesNotCascade() throws Exception {
        db.sql(
                "CREATE TABLE t (id INTEGER PRIMARY KEY)",
                "CREATE TABLE child (id REFERENCES t ON DELETE CASCADE)",
                "INSERT INTO t VALUES (1)",
                "INSERT INTO child VALUES (1)");

        assertThatThrownBy(() -> write(db, "table: t, mode: replace, options: {foreign_keys: true}", COLUMNS, "1,a"))
                .hasMessageContaining("foreign key of child");
        assertThat(db.sql("SELECT * FROM child")).hasSize(1);
    }
}
