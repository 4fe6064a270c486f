package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testkit.Database;
import dev.millrace.testkit.Events;
import java.util.List;
import java.util.concurrent.Callable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class DatabaseKillIT extends Commands {
    private static final int ROWS = 100_000;

    @ParameterizedTest
    @EnumSource(Database.class)
    void aKilledInsertLeavesTheTableAsItWasAndTheRerunLoadsEachRowOnce(Database server) throws Exception {
        Database.Fresh db = server.fresh();
        db.sql("CREATE TABLE t (id BIGINT); INSERT INTO t VALUES (-1)");
        for (int file = 0; file < 20; file++) {
            put("in/" + file, String.join("\n", Events.numbers(file * ROWS / 20, (file + 1) * ROWS / 20)));
        }
        String pause = server.speaksMySql() ? "SLEEP(2)" : "pg_sleep(2)";
        String pausing = server.speaksMySql()
                ? "SELECT 1 FROM information_schema.processlist WHERE info LIKE 'SELECT SLEEP%'"
                : "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'";
        put(
                "config.yml",
                "in: {type: file, path_prefix: in/, parser: {type: csv, columns: [{name: id, type: long}]}}\nout: {"
                        + db.options() + ", table: t, mode: insert, after_load: 'SELECT " + pause + "'}");

        // First while tasks stage their rows, then inside the commit's transaction.
        for (Callable<Boolean> moment : List.<Callable<Boolean>>of(
                () -> db.tables().size() > 1, () -> !db.sql(pausing).isEmpty())) {
            try (AgentProcess run = AgentProcess.millrace(home, "run", "config.yml")) {
                run.until(moment);
            }
            assertThat(db.sql("SELECT id FROM t")).containsExactly("-1");
        }
        assertThat(succeed("run config.yml")).contains("Finishing the commit");

        assertThat(db.sql("SELECT COUNT(*), COUNT(DISTINCT id) FROM t")).containsExactly((ROWS + 1) + "|" + (ROWS + 1));
        assertThat(db.tables()).containsExactly("t");
    }
}
