package dev.millrace.databases;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.UnreachableException;
import dev.millrace.api.page.BadDataException;
import dev.millrace.testkit.Database;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(
        value = Database.class,
        names = {"MARIADB", "MYSQL"})
class MySqlValuesTest {
    private final Database.Fresh db;
    private ValueLoads loads;

    MySqlValuesTest(Database server) throws SQLException {
        db = server.fresh();
    }

    @BeforeEach
    void prepare(@TempDir Path folder) {
        loads = new ValueLoads(db, folder);
    }

    @AfterEach
    void restoreTheServersZone() throws SQLException {
        db.sql("SET GLOBAL time_zone = SYSTEM");
    }

    /** Puts the server at +02:00, with clocks that go back an hour at 2025-10-26 01:00 UTC. */
    private void useAZoneWithARepeatedHour() throws SQLException {
        db.sql("""
            INSERT IGNORE INTO mysql.time_zone VALUES (9000, 'N');
            INSERT IGNORE INTO mysql.time_zone_name VALUES ('Test/Autumn', 9000);
            INSERT IGNORE INTO mysql.time_zone_transition_type VALUES (9000, 0, 7200, 1, 'S'), (9000, 1, 3600, 0, 'W');
            INSERT IGNORE INTO mysql.time_zone_transition VALUES (9000, 1, 0), (9000, 1761440400, 1);
            SET GLOBAL time_zone = 'Test/Autumn'""");
    }

    @Test
    void floatsAndBitsAreCopied() throws Exception {
        db.sql("""
            CREATE TABLE t (f FLOAT, g FLOAT(12,2), b BIT(8), wide BIT(64), flag BIT(1));
            INSERT INTO t VALUES (16777216, 1.25, b'101', ~0, 1), (1.2345678, 0.1, 0, 1, 0), (3.402823466e38, NULL, 255, 0, NULL),
              (NULL, 0, NULL, NULL, 1)""");
        String exact = "SELECT f + 0e0, g + 0e0, b + 0, HEX(wide), flag + 0 FROM ";
        for (String mode : List.of("insert", "insert_direct")) {
            db.sql("DROP TABLE IF EXISTS u; CREATE TABLE u LIKE t");
            loads.copy("table: t", db, "table: u, mode: " + mode);
            assertThat(db.sql(exact + "u")).isEqualTo(db.sql(exact + "t"));
        }
        assertThat(loads.rows("table: t, select: 'SQL_NO_CACHE f, b, f', where: f < 1e9, order_by: b"))
                .containsExactly("1.2345678|b''|1.2345678", "1.6777216E7|b'101'|1.6777216E7");
        assertThat(
                        loads.rows(
                                "query: 'SELECT f FROM t WHERE f < 1e9 ORDER BY b FOR UPDATE', column_options: {f: {type: string}}"))
                .containsExactly("1.2345678", "16777216");
    }

    @Test
    void anIncrementalReadGoesOnFromAFloat() throws Exception {
        db.sql("CREATE TABLE t (f FLOAT NOT NULL); INSERT INTO t VALUES (0.1), (1.2345678), (1.2345679)");
        String in = "table: t, incremental: true, incremental_columns: [f]";
        assertThat(loads.rows(in)).hasSize(3);
        assertThat(loads.rows(in)).isEmpty();
        db.sql("INSERT INTO t VALUES (1.234568)");
        assertThat(loads.rows(in)).containsExactly("1.234568");
    }

    @Test
    void aSessionIsInTheServersZoneUnlessTheConfigSetsOne() throws Exception {
        db.sql("SET GLOBAL time_zone = '+09:00'");
        db.sql("""
            SET time_zone = '+09:00';
            CREATE TABLE t (at TIMESTAMP NULL, wall DATETIME);
            INSERT INTO t VALUES ('2026-03-14 02:00:00', '2026-03-14 02:00:00');
            CREATE TABLE u (at TIMESTAMP NULL, wall DATETIME, made DATETIME DEFAULT CURRENT_TIMESTAMP)""");
        String in = "table: t, where: \"at >= '2026-03-14'\"";
        assertThat(loads.rows(in)).containsExactly("2026-03-13 17:00:00|2026-03-14 02:00:00");
        assertThat(loads.rows(in + ", default_timezone: UTC")).isEmpty();
        assertThat(loads.rows(in + ", options: {serverTimezone: UTC}")).isEmpty();
        assertThat(loads.rows(in + ", options: {serverTimezone: Asia/Dubai}")).isEmpty();
        assertThat(loads.rows(in + ", options: {serverTimezone: Asia/Tokyo}"))
                .containsExactly("2026-03-13 17:00:00|2026-03-13 17:00:00");

        loads.copy("table: t", db, "table: u, mode: insert");
        loads.copy("table: t", db, "table: u, mode: insert_direct");
        String tokyo = LocalDateTime.now(ZoneOffset.ofHours(9)).withNano(0).toString();
        assertThat(loads.rows("table: u, select: 'at, wall', where: \"ABS(TIMESTAMPDIFF(MINUTE, made, '" + tokyo
                        + "')) < 30\""))
                .containsExactly("2026-03-13 17:00:00|2026-03-14 02:00:00", "2026-03-13 17:00:00|2026-03-14 02:00:00");
    }

    @Test
    void instantsStayRightInTheRepeatedHour() throws Exception {
        useAZoneWithARepeatedHour();
        db.sql("""
            SET time_zone = '+00:00';
            CREATE TABLE t (id INT PRIMARY KEY, at TIMESTAMP(3) NULL);
            INSERT INTO t VALUES (1, '2025-10-26 01:30:00.5'), (2, '2025-10-26 00:30:00'), (3, '2025-06-30 22:30:00'), (4, NULL)""");
        assertThat(loads.rows("table: t, where: \"at >= '2025-07-01'\", order_by: id DESC"))
                .containsExactly("3|2025-06-30 22:30:00", "2|2025-10-26 00:30:00", "1|2025-10-26 01:30:00");
        assertThat(loads.rows("table: t, select: 'at, at', where: id < 3, order_by: id"))
                .containsExactly("2025-10-26 01:30:00|2025-10-26 01:30:00", "2025-10-26 00:30:00|2025-10-26 00:30:00");
        db.sql("CREATE VIEW v AS SELECT * FROM t");
        assertThat(loads.rows(
                        "table: v, where: id < 3, incremental: true, incremental_columns: [id], last_record: [1]"))
                .containsExactly("2|2025-10-26 00:30:00");
        String exact = "SELECT id, UNIX_TIMESTAMP(at) FROM ";
        for (String mode : List.of("insert", "insert_direct", "merge", "merge_direct")) {
            db.sql("DROP TABLE IF EXISTS u; CREATE TABLE u LIKE t");
            if (mode.startsWith("merge")) {
                db.sql("INSERT INTO u VALUES (1, NULL), (2, NULL)");
            }
            loads.copy("table: t", db, "table: u, mode: " + mode);
            assertThat(db.sql(exact + "u")).as(mode).isEqualTo(db.sql(exact + "t"));
        }
    }

    @Test
    void theUsersLocalTimesHaveTheOffsetOfTheirOwnSeason() throws Exception {
        useAZoneWithARepeatedHour();
        db.sql("CREATE TABLE t (at TIMESTAMP NULL)");
        loads.copy(
                "query: \"SELECT '2025-07-01 12:00:00' AS at\"",
                db,
                "table: t, mode: insert, after_load: \"INSERT INTO t VALUES ('2025-07-02 12:00:00')\"");
        assertThat(loads.rows("table: t")).containsExactly("2025-07-01 10:00:00", "2025-07-02 10:00:00");
    }

    @Test
    void anIncrementalReadCrossesTheRepeatedHour() throws Exception {
        useAZoneWithARepeatedHour();
        for (String in : List.of(
                "table: t",
                "query: 'SELECT * FROM t WHERE at > :at ORDER BY at', use_raw_query_with_incremental: true")) {
            db.sql("DROP TABLE IF EXISTS t; CREATE TABLE t (at TIMESTAMP NULL, KEY (at))");
            Files.deleteIfExists(loads.folder().resolve("diff.yml"));
            String incremental =
                    in + ", incremental: true, incremental_columns: [at], last_record: ['2025-01-01T00:00:00Z']";
            for (List<String> times : List.of(List.of("00:40"), List.of("00:50", "01:10"), List.of("01:45"))) {
                List<String> added =
                        times.stream().map(time -> "2025-10-26 " + time + ":00").toList();
                db.sql("SET time_zone = '+00:00'; INSERT INTO t VALUES ('" + String.join("'), ('", added) + "')");
                assertThat(loads.rows(incremental)).isEqualTo(added);
                assertThat(loads.rows(incremental)).isEmpty();
            }
        }
    }

    @Test
    void zeroDatesAreCountedAndHalfDatesFail() throws Exception {
        db.sql("""
            SET sql_mode = '';
            CREATE TABLE t (d DATE, dt DATETIME, ts TIMESTAMP NULL);
            INSERT INTO t VALUES (0, 0, 0), (0, NULL, NULL);
            CREATE TABLE half (d DATE, dt DATETIME);
            INSERT INTO half VALUES ('2024-02-00', '2024-00-00 10:00:00')""");
        assertThat(loads.rows("table: t")).containsExactly("||", "||");
        assertThat(String.join("\n", loads.warnings()))
                .contains("column d: 2 zero dates", "column dt: 1 zero date", "column ts: 1 zero date");
        String strings = ", column_options: {d: {type: string}, dt: {type: string}}";
        assertThat(loads.rows("table: t" + strings)).startsWith("0000-00-00|0000-00-00 00:00:00|");
        for (String column : List.of("d", "dt")) {
            assertThatThrownBy(() -> loads.rows("table: half, select: " + column))
                    .isInstanceOf(BadDataException.class)
                    .hasMessageContainingAll("row 1", "column " + column, "\"2024-0");
        }
        assertThat(loads.rows("table: half" + strings)).containsExactly("2024-02-00|2024-00-00 10:00:00");
    }

    @Test
    void aDefaultUserConnectsAndAWrongPasswordIsNeitherShownNorUnreachable() throws Exception {
        String user = db.name().substring(0, Math.min(30, db.name().length()));
        db.sql("CREATE USER " + user + "@localhost IDENTIFIED BY 'right-secret', " + user
                + " IDENTIFIED BY 'right-secret'; GRANT ALL ON " + db.name() + ".* TO " + user + ", " + user
                + "@localhost");
        String in = db.options().replace("user: root", "user: " + user) + ", query: SELECT 1 AS a, password: ";
        String out = db.options() + ", table: t, mode: insert";
        assertThatThrownBy(() -> loads.run(in + "wrong-secret", "", out))
                .isNotInstanceOf(UnreachableException.class)
                .hasStackTraceContaining("Access denied")
                .hasMessageNotContaining("secret");
        loads.run(in + "right-secret", "", out);
        assertThat(db.sql("SELECT * FROM t")).containsExactly("1");
    }
}
