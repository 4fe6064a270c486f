package dev.millrace.databases;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.config.ConfigException;
import dev.millrace.api.load.Data;
import dev.millrace.api.load.Output;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The promises of the jdbc input and output, on each kind of database. */
@ParameterizedClass
@EnumSource(JdbcDatabase.Kind.class)
class JdbcTest extends JdbcLoads {
    private static final String COLUMNS = "{name: id, type: long}, {name: v, type: string}";

    private final JdbcDatabase.Kind kind;
    private JdbcDatabase db;

    JdbcTest(JdbcDatabase.Kind kind) {
        this.kind = kind;
    }

    @BeforeEach
    void createDatabase() throws SQLException {
        db = kind.fresh(folder);
        if (kind == JdbcDatabase.Kind.MARIADB) {
            db.sql("ALTER DATABASE CHARACTER SET utf8mb4");
        }
    }

    private List<String> ids() throws SQLException {
        return db.sql("SELECT `id` FROM `t` ORDER BY 1");
    }

    @Test
    void valuesAndOddNamesSurviveARoundTrip() throws Exception {
        String table = "table: 'a \"b`; DROP--'";
        String columns =
                "{name: order, type: long}, {name: 'x\"y` z', type: string}, {name: d, type: double}, {name: b, type: boolean},"
                        + " {name: at, type: timestamp}, {name: day, type: date}, {name: price, type: decimal, precision: 10, scale: 2},"
                        + " {name: wide, type: decimal, precision: 30, scale: 10}, {name: raw, type: binary}";

        write(
                db,
                table + ", mode: insert",
                columns,
                "9223372036854775807,007 it's 😀,0.30000000000000004,true,2024-03-05 09:00:00.123456 +0900,1500-02-28,12.50,12345678901234567890.0123456789,\\x00ff",
                "-1,,,,,,,,");

        assertThat(read(db, table + ", order_by: 1 DESC"))
                .satisfiesExactly(
                        row -> assertThat(row)
                                .contains(
                                        "order:9223372036854775807",
                                        ":007 it's 😀,",
                                        "d:0.30000000000000004",
                                        "b:true",
                                        "at:2024-03-05T00:00:00.123456Z",
                                        "day:1500-02-28",
                                        "price:12.50",
                                        "wide:12345678901234567890.0123456789",
                                        "x00ff"),
                        row -> assertThat(row.split(":null", -1)).hasSize(9));
        assertThat(db.leftovers()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"insert", "truncate_insert", "replace, create_table_constraint: 'PRIMARY KEY (`id`)'"})
    void aRefusedRowIsNamedAndChangesNothing(String mode) throws Exception {
        db.sql("CREATE TABLE `t` (`id` INT PRIMARY KEY, `v` VARCHAR(9))", "INSERT INTO `t` VALUES (0, 'old')");
        String options = "table: t, mode: " + (kind == JdbcDatabase.Kind.MARIADB ? mode : mode.replace('`', '"'));

        assertThatThrownBy(() -> write(db, options, COLUMNS, "1,a", "2,b\n1,c\n3,d"))
                .hasMessageContaining("in_01:2: the database says");
        assertThat(ids()).containsExactly("0");
        assertThat(db.leftovers()).isEmpty();
    }

    @Test
    void aDirectInsertNamesARefusedRowToo() throws Exception {
        db.sql("CREATE TABLE `t` (`id` INT PRIMARY KEY, `v` VARCHAR(9))");
        write(db, "table: T, mode: insert_direct", COLUMNS, "1,a");

        assertThatThrownBy(() -> write(db, "table: t, mode: insert_direct", COLUMNS, "2,b\n1,c"))
                .hasMessageContaining("in_00:2: the database says");
        assertThat(ids()).containsExactly("1");
    }

    @Test
    void manyTasksShareStagingTables() throws Exception {
        write(
                db,
                "table: t, mode: insert",
                COLUMNS,
                IntStream.range(0, 40).mapToObj(id -> id + ",v").toArray(String[]::new));

        assertThat(ids()).hasSize(40).doesNotHaveDuplicates();
    }

    @Test
    void anIncrementalReadGivesEachRowOnceEvenIfItTies() throws Exception {
        String options = "table: t, incremental: true, incremental_columns: [at]";
        db.sql(
                "CREATE TABLE `t` (`id` INT PRIMARY KEY, `at` TIMESTAMP)",
                "INSERT INTO `t` VALUES (1, '2024-03-05 09:00:00'), (2, '2024-03-05 10:00:00')");

        assertThat(read(db, options)).hasSize(2);
        assertThat(read(db, options)).isEmpty();
        db.sql("INSERT INTO `t` VALUES (3, '2024-03-05 10:00:00'), (4, '2024-03-05 10:00:01')");
        assertThat(read(db, options)).map(row -> row.split(",", -1)[0]).containsExactly("{id:3", "{id:4");
    }

    @Test
    void aMistakeInTheQueryIsOneInTheConfig() {
        assertThatThrownBy(() -> read(db, "table: missing")).isInstanceOf(ConfigException.class);
    }

    @ParameterizedTest
    @CsvSource({"insert, 0 1 1 2", "truncate_insert, 1 2", "replace, 1 2"})
    void aCrashAtAnyStepOfTheCommitLoadsEachRowOnce(String mode, String ids) throws Exception {
        CrashingLoads loads = new CrashingLoads(db.options());
        String options = "mode: " + mode;
        List<String> after = List.of(ids.split(" ", -1));
        boolean renames = mode.equals("replace") && (kind == JdbcDatabase.Kind.H2 || kind == JdbcDatabase.Kind.MARIADB);
        int crashes = 0;
        for (boolean ended = false; !ended; crashes++) {
            db.sql("DROP TABLE IF EXISTS `t`", "CREATE TABLE `t` (`id` BIGINT)", "INSERT INTO `t` VALUES (0), (1)");
            List<Data> reports = loads.stage(options, 2);
            ended = loads.commit(options, reports, crashes);
            if (!renames) {
                assertThat(ids()).isIn(List.of("0", "1"), after);
            }

            try (Output.Load load = loads.begin(options, CrashingLoads.NEVER, 2)) {
                load.commit(reports);
                load.discardAllBut(List.of());
            }
            assertThat(ids()).as("after a crash at step %d", crashes).isEqualTo(after);
            assertThat(db.leftovers()).isEmpty();
        }
        assertThat(crashes).isGreaterThan(8);
    }
}
