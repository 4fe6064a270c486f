package dev.millrace.databases;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.config.Registry;
import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Data;
import dev.millrace.api.load.Input;
import dev.millrace.api.page.Page;
import dev.millrace.records.config.YamlReader;
import dev.millrace.testkit.Database;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Reads a table as a cluster does: one process plans the ranges, and another reads them. */
class KeySplitTest {
    @TempDir
    Path folder;

    private int tasks;

    /** The keys are far from even, and some are negative. */
    private static Database.Fresh table(Database server) throws SQLException {
        Database.Fresh db = server.fresh();
        db.sql("CREATE TABLE t (id BIGINT PRIMARY KEY, v INT)");
        db.sql("INSERT INTO t VALUES "
                + IntStream.range(-50, 50)
                        .mapToObj(n -> "(" + n * n * n + ", " + n + ")")
                        .collect(Collectors.joining(", ")));
        return db;
    }

    /** Returns the last column, read after the statement has run in another session. */
    private List<Object> read(Database.Fresh db, String options, String meanwhile) throws Exception {
        Path config =
                Files.writeString(folder.resolve("config.yml"), "{" + db.options() + ", table: t, " + options + "}");
        Input input = Settings.tree(YamlReader.read(config), Registry.load(), warning -> {})
                .create(Input.class);
        List<Object> values = new ArrayList<>();
        try (Input.Plan plan = input.plan(Input.Purpose.FULL_RUN)) {
            plan.split(320, questions -> List.of());
            tasks = plan.tasks().size();
            db.sql(meanwhile);
            try (Input.TaskReader executor = input.attach(Input.Purpose.FULL_RUN, plan.shared())) {
                for (Data task : plan.tasks()) {
                    executor.read(task, piece -> {
                        Page page = piece.read();
                        IntStream.range(0, page.size())
                                .forEach(row -> values.add(
                                        page.column(page.columns().size() - 1).get(row)));
                    });
                }
            }
        }
        return values;
    }

    @ParameterizedTest
    @EnumSource(Database.class)
    void theRangesHoldEachRowOnce(Database server) throws Exception {
        Database.Fresh db = table(server);
        assertThat(read(db, "", "SELECT 1")).hasSize(100).doesNotHaveDuplicates();
        assertThat(tasks).isEqualTo(10);
        assertThat(read(db, "select: 'id, v', where: v < -45 OR v = 49", "SELECT 1"))
                .containsExactlyInAnyOrder(-50L, -49L, -48L, -47L, -46L, 49L);
        assertThat(read(db, "select: max(id) AS id", "SELECT 1")).containsExactly(49L * 49 * 49);
        assertThat(tasks).isOne();
    }

    @Test
    void allRangesOfAPostgresTableShowOneMoment() throws Exception {
        assertThat(read(table(Database.POSTGRESQL), "", "UPDATE t SET id = id + 1000000, v = 0"))
                .hasSize(100)
                .doesNotHaveDuplicates();
    }
}
