package dev.millrace.databases;

import static dev.millrace.databases.CrashingLoads.NEVER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.load.Data;
import dev.millrace.api.load.Output;
import dev.millrace.testkit.Database;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Stops a commit at each of its steps, and the recovery from there at each of its own. */
@ParameterizedClass
@EnumSource(Database.class)
class TableCommitTest {
    private final CrashingLoads loads;
    private final Database.Fresh db;

    TableCommitTest(Database server) throws SQLException {
        db = server.fresh();
        loads = new CrashingLoads(db.options());
    }

    private List<String> ids() throws SQLException {
        return db.sql("SELECT id FROM t ORDER BY id");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "mode: insert; 2; 0 1 1 2",
                "mode: insert; 100; 0 1 1 2",
                "mode: truncate_insert; 2; 1 2",
                "mode: replace; 2; 1 2",
                "mode: merge, merge_rule: [n = n + 1]; 2; 0 1 2"
            })
    void aCrashAtAnyStepLeavesTheOldRowsOrTheNewAndRecoveryLoadsEachOnce(String options, int tasks, String ids)
            throws Exception {
        boolean merges = options.contains("merge");
        List<String> after = List.of(ids.split(" ", -1));
        int crashes = 0;
        for (boolean ended = false; !ended; crashes++) {
            db.sql("DROP TABLE IF EXISTS t; CREATE TABLE t (id BIGINT" + (merges ? " PRIMARY KEY" : "")
                    + ", n INT DEFAULT 0); INSERT INTO t (id) VALUES (0), (1)");
            List<Data> reports = loads.stage(options, tasks);
            ended = loads.commit(options, reports, crashes);
            int steps = 0;
            do {
                assertThat(ids()).isIn(List.of("0", "1"), after);
            } while (!loads.commit(options, reports, steps++));
            assertThat(ids()).as("after a crash at step %d", crashes).isEqualTo(after);
            if (merges) {
                assertThat(db.sql("SELECT n FROM t WHERE id = 1")).containsExactly("1");
            }
            try (Output.Load load = loads.begin(options, NEVER, 0)) {
                load.discardAllBut(List.of());
            }
            assertThat(db.tables()).containsExactly("t");
        }
        assertThat(crashes).isGreaterThan(8);
    }

    @Test
    void missingStagingTablesAreNoProofOfACommit() throws Exception {
        db.sql("CREATE TABLE t (id BIGINT)");
        List<Data> reports = loads.stage("mode: insert", 2);
        for (Data report : reports) {
            db.sql("DROP TABLE " + report.text("staged"));
        }
        assertThatThrownBy(() -> loads.commit("mode: insert", reports, NEVER)).isInstanceOf(Output.InDoubt.class);
        assertThat(ids()).isEmpty();
    }

    @Test
    void rowsThatAreLostAfterACommitFailedAreToBeLoadedAgain() throws Exception {
        db.sql("CREATE TABLE t (id BIGINT)");
        List<Data> reports = loads.stage("mode: insert", 2);
        assertThatThrownBy(() -> loads.commit("mode: insert, after_load: SELECT nonsense", reports, NEVER))
                .isInstanceOf(Output.Refused.class);
        db.sql("DELETE FROM " + reports.get(0).text("staged"));

        assertThatThrownBy(() -> loads.commit("mode: insert", reports, NEVER))
                .isInstanceOf(Output.Refused.class)
                .hasMessageContaining("run the load again");
        assertThat(ids()).isEmpty();
    }

    /** Version 1 had a table for each task, no receipt, and an owner that depended on the working folder. */
    private List<Data> stageAsVersion1() throws SQLException {
        String staged = "millrace_0123456789ab_74_f00d";
        db.sql("CREATE TABLE t (id BIGINT); CREATE TABLE " + staged + " (millrace_0 BIGINT); INSERT INTO " + staged
                + " VALUES (1), (2)");
        return List.of(new Data(Map.of("staged", staged, "rows", 2)));
    }

    @Test
    void aCommitThatVersion1LeftUndoneIsFinished() throws Exception {
        List<Data> reports = stageAsVersion1();
        loads.commit("mode: insert", reports, NEVER);
        loads.commit("mode: insert", reports, NEVER);

        assertThat(ids()).containsExactly("1", "2");
        assertThat(db.tables()).doesNotContain(reports.get(0).text("staged"));
    }

    @Test
    void aCommitThatVersion1HasMadeIsNotRepeated() throws Exception {
        List<Data> reports = stageAsVersion1();
        String staged = reports.get(0).text("staged");
        db.sql("INSERT INTO t VALUES (1), (2)");
        if (db.server().speaksMySql()) {
            db.sql("DELETE FROM " + staged + " LIMIT 1");
            for (int steps = 0; !loads.commit("mode: insert", reports, steps); steps++) {
                assertThat(ids()).containsExactly("1", "2");
            }
            loads.commit("mode: insert", reports, NEVER);
        } else {
            db.sql("DROP TABLE " + staged);
            assertThatThrownBy(() -> loads.commit("mode: insert", reports, NEVER))
                    .isInstanceOf(Output.InDoubt.class);
        }
        assertThat(ids()).containsExactly("1", "2");
    }
}
