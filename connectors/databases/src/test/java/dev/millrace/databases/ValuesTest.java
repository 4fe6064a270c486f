package dev.millrace.databases;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.UnreachableException;
import dev.millrace.api.page.BadDataException;
import dev.millrace.testkit.Database;
import dev.millrace.testkit.Scratch;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.TimeZone;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Values that every server has arrive as they are. */
@ParameterizedClass
@EnumSource(Database.class)
class ValuesTest {
    private static final String CSV = "type: csv, header_line: false";

    private final Database server;
    private final Database.Fresh db;
    private ValueLoads loads;

    ValuesTest(Database server) throws SQLException {
        this.server = server;
        db = server.fresh();
    }

    @BeforeEach
    void prepare(@TempDir Path folder) {
        loads = new ValueLoads(db, folder);
    }

    @Test
    void decimalsKeepTheirDigitsInTextAndInTables() throws Exception {
        db.sql("CREATE TABLE t (a DECIMAL(10,0), b DECIMAL(12,2), c DECIMAL(20,8), d DECIMAL(15,14));"
                + "INSERT INTO t VALUES (12345678, 12345678.90, 0, -0.00000000000010);"
                + "CREATE TABLE texts (a TEXT, b TEXT, c TEXT, d TEXT)");
        String digits = "12345678|12345678.90|0.00000000|-0.00000000000010";
        assertThat(loads.rows("table: t")).containsExactly(digits);
        assertThat(loads.lines("table: t", "{type: row, where: 'b > 9.5'}", "type: jsonl"))
                .containsExactly("{\"a\":12345678,\"b\":12345678.90,\"c\":0.00000000,\"d\":-0.00000000000010}");
        assertThat(loads.lines("table: t, select: b", "{type: typecast, columns: [{name: b, type: string}]}", CSV))
                .containsExactly("12345678.90");

        loads.copy("table: t", db, "table: texts, mode: insert");
        assertThat(db.sql("SELECT * FROM texts")).containsExactly(digits);
        loads.copy("table: t", db, "table: made, mode: replace");
        assertThat(db.sql("SELECT * FROM made")).containsExactly(digits);
        assertThat(db.sql("SELECT c + 1 FROM made")).containsExactly("1.00000000");
    }

    @Test
    void aDefaultThatIsNoSuchDecimalIsNotRounded() throws Exception {
        db.sql("CREATE TABLE t (a DECIMAL(5,2)); INSERT INTO t VALUES (NULL)");
        loads.run(
                db.options() + ", table: t",
                "{type: column, columns: [{name: a, default: 0.125}]}",
                db.options() + ", table: made, mode: insert");
        assertThat(db.sql("SELECT * FROM made")).containsExactly("0.125");
    }

    @Test
    void aDateKeepsItsDayWhicheverSideSetsAZone() throws Exception {
        db.sql("CREATE TABLE t (d DATE); CREATE TABLE u (d DATE); INSERT INTO t VALUES ('0001-01-01'), ('2026-03-14')");
        String tokyo = ", default_timezone: Asia/Tokyo";
        for (String[] zones : new String[][] {{tokyo, ""}, {"", ", default_timezone: America/New_York"}, {"", tokyo}}) {
            String in = "table: t, order_by: d" + zones[0];
            for (String out : new String[] {"table: u, mode: truncate_insert", "table: made, mode: replace"}) {
                loads.copy(in, db, out + zones[1]);
            }
            assertThat(db.sql("SELECT * FROM u UNION SELECT * FROM made ORDER BY 1"))
                    .containsExactly("0001-01-01", "2026-03-14");
            assertThat(loads.lines(in, "", CSV + zones[1]))
                    .map(line -> line.substring(0, 19))
                    .containsExactly("0001-01-01 00:00:00", "2026-03-14 00:00:00");
            String cast = "{type: typecast, columns: [{name: d, type: string, format: '%F'}]" + zones[1] + "}";
            assertThat(loads.lines(in, cast, CSV)).containsExactly("0001-01-01", "2026-03-14");
        }
        assertThat(loads.lines("table: t" + tokyo, "", "type: jsonl")).contains("{\"d\":\"2026-03-14T00:00:00Z\"}");
        assertThat(loads.rows("table: t, column_options: {d: {type: timestamp}}" + tokyo))
                .contains("2026-03-13 15:00:00");
    }

    @Test
    void aLocalTimeThatClocksSkippedIsNeverMoved() throws Exception {
        String type = server.speaksMySql() ? "DATETIME" : "TIMESTAMP";
        db.sql("CREATE TABLE t (a " + type + "); INSERT INTO t VALUES ('2026-03-08 02:30:00')");
        String in = "table: t, default_timezone: America/New_York";
        assertThatThrownBy(() -> loads.rows(in))
                .isInstanceOf(BadDataException.class)
                .hasMessageContainingAll("row 1", "column a", "never occurred in America/New_York");
        assertThat(loads.rows(in + ", column_options: {a: {type: string}}"))
                .containsExactly("2026-03-08 02:30:00.000000");

        TimeZone machine = TimeZone.getDefault();
        TimeZone.setDefault(TimeZone.getTimeZone("America/New_York"));
        try {
            loads.copy("table: t", db, "table: t, mode: insert");
            assertThat(loads.rows("table: t")).containsExactly("2026-03-08 02:30:00", "2026-03-08 02:30:00");
        } finally {
            TimeZone.setDefault(machine);
        }
    }

    @Test
    void anIncrementalReadKnowsWhichStringsTheServerHoldsEqual() throws Exception {
        db.sql(
                server.speaksMySql()
                        ? "CREATE TABLE t (v VARCHAR(9) CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci)"
                        : "CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level1', deterministic = false);"
                                + "CREATE TABLE t (v TEXT COLLATE loose)");
        String in = "table: t, incremental: true, incremental_columns: [v]";
        db.sql("INSERT INTO t VALUES ('ann'), ('rené'), ('rene'), ('RENÉ')");
        assertThat(loads.rows(in)).hasSize(4);
        assertThat(loads.rows(in)).isEmpty();
        db.sql("INSERT INTO t VALUES ('Rene'), ('z😀'), ('z😁')");
        assertThat(loads.rows(in)).containsExactlyInAnyOrder("Rene", "z😀", "z😁");
        assertThat(loads.rows(in)).isEmpty();
    }

    @Test
    void aServerThatIsAbsentOrHangsUpIsUnreachableButAWrongNameIsNot() {
        assertThatThrownBy(() -> new ValueLoads(new Database.Fresh(server, Scratch.port(), "x"), loads.folder())
                        .rows("table: t"))
                .isInstanceOf(UnreachableException.class);
        String hangUp = server.speaksMySql() ? "KILL CONNECTION_ID()" : "SELECT pg_terminate_backend(pg_backend_pid())";
        // MySQL tells a session that kills itself only that its query was interrupted.
        if (server != Database.MYSQL) {
            assertThatThrownBy(() -> loads.rows("query: SELECT 1, before_select: '" + hangUp + "'"))
                    .isInstanceOf(UnreachableException.class);
        }
        String sleep = server.speaksMySql() ? "SLEEP" : "pg_sleep";
        assertThatThrownBy(() -> loads.rows("query: 'SELECT " + sleep + "(3)', socket_timeout: 1"))
                .isInstanceOf(UnreachableException.class);
        assertThatThrownBy(() -> new ValueLoads(new Database.Fresh(server, db.port(), "absent"), loads.folder())
                        .rows("table: t"))
                .hasMessageContaining("cannot connect")
                .isNotInstanceOf(UnreachableException.class);
    }
}
