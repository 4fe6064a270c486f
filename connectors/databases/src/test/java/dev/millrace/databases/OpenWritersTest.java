package dev.millrace.databases;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.millrace.api.Threads;
import dev.millrace.testkit.Database;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Incremental reads of a PostgreSQL table to which other transactions are writing. */
class OpenWritersTest {
    private static final String IDS = "table: t, select: id, incremental: true";

    @TempDir
    Path folder;

    private Database.Fresh db;
    private ValueLoads loads;

    @BeforeEach
    void createTheTable() throws SQLException {
        db = Database.POSTGRESQL.fresh();
        db.sql(
                "CREATE TABLE t (id SERIAL PRIMARY KEY, at TIMESTAMPTZ DEFAULT clock_timestamp()); INSERT INTO t DEFAULT VALUES");
        loads = new ValueLoads(db, folder);
    }

    /** Leaves a row uncommitted, and commits the row after it. */
    private Connection slowWriter() throws SQLException {
        Connection slow = db.connect();
        slow.setAutoCommit(false);
        slow.createStatement().execute("INSERT INTO t DEFAULT VALUES");
        db.sql("INSERT INTO t DEFAULT VALUES");
        return slow;
    }

    private Future<List<String>> startWaitingRun(String options) {
        FutureTask<List<String>> run = new FutureTask<>(() -> loads.rows(options));
        Threads.daemon("run", run).start();
        await().until(() -> !db.sql(
                        "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'millrace'"
                                + " AND state = 'idle' AND query LIKE '%string_to_array%'")
                .isEmpty());
        return run;
    }

    private static List<String> ids(List<String> rows) {
        return rows.stream().map(row -> row.replaceFirst("\\|.*", "")).toList();
    }

    @ParameterizedTest
    @ValueSource(strings = {"table: t", "table: t, incremental_columns: [at]", "table: v, incremental_columns: [id]"})
    void aRowThatIsCommittedLateIsLoaded(String source) throws Exception {
        db.sql("CREATE VIEW v AS TABLE t");
        String options = source + ", incremental: true";
        try (Connection first = slowWriter()) {
            Future<List<String>> run = startWaitingRun(options);
            // A writer that begins during the wait neither delays the run nor loses its row.
            try (Connection second = slowWriter()) {
                first.commit();
                assertThat(ids(run.get())).containsExactly("1", "2", "3");
                second.commit();
            }
        }
        assertThat(ids(loads.rows(options))).containsExactly("4", "5");
    }

    @Test
    void aRunThatWaitsInVainLoadsNothing() throws Exception {
        try (Connection slow = slowWriter()) {
            assertThatThrownBy(() -> loads.rows(IDS + ", wait_for_writers: 1"))
                    .hasMessageContainingAll("uncommitted writes to t of process", "wait_for_writers");
            assertThat(folder.resolve("diff.yml")).doesNotExist();

            assertThat(loads.rows(IDS + ", wait_for_writers: 0")).containsExactly("1", "3");
        }
    }

    @Test
    void theWaitLetsAWriterChangeTheTable() throws Exception {
        try (Connection slow = slowWriter()) {
            Future<List<String>> run = startWaitingRun("table: t, incremental: true");
            slow.createStatement().execute("ALTER TABLE t DROP at, ADD note TEXT");
            slow.commit();

            assertThatThrownBy(run::get).hasMessageContaining("columns have changed");
        }
    }

    @Test
    void idsThatHaveRestartedAreReported() throws Exception {
        db.sql("INSERT INTO t DEFAULT VALUES");
        loads.rows(IDS);
        loads.rows(IDS);
        assertThat(loads.warnings()).isEmpty();
        db.sql("TRUNCATE t RESTART IDENTITY; INSERT INTO t DEFAULT VALUES");

        assertThat(loads.rows(IDS)).isEmpty();
        assertThat(loads.warnings()).singleElement().asString().contains("the highest id in t is 1", "up to 2");
    }
}
