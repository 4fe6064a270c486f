package dev.millrace.databases;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.config.Origin;
import dev.millrace.api.config.Registry;
import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Data;
import dev.millrace.api.load.Output;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.PageFiller;
import dev.millrace.api.page.Schema;
import dev.millrace.records.config.YamlReader;
import dev.millrace.testkit.Database;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Stops a commit at each of its steps, and the recovery from there at each of its own. */
@ParameterizedClass
@EnumSource(Database.class)
class TableCommitTest {
    private static final Schema SCHEMA = new Schema(List.of(new Field("id", ColumnType.LONG)));
    private static final int NEVER = Integer.MAX_VALUE;

    private final Database.Fresh db;

    TableCommitTest(Database server) throws SQLException {
        db = server.fresh();
    }

    /** The death of the process, which no handler of the load catches. */
    private static final class Crash extends RuntimeException {}

    /** Looks at a call before it is made, and may wrap its result. */
    private interface Interceptor {
        Object call(String method, Callable<Object> proceed) throws Exception;
    }

    private static <T> T intercept(Class<T> type, T real, Interceptor interceptor) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    try {
                        return interceptor.call(method.getName(), () -> method.invoke(real, arguments));
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                }));
    }

    /** Begins a load that loses its connection after some steps. A step is a commit, or any statement but a query. */
    private Output.Load begin(String more, int steps, int tasks) throws IOException {
        Settings options = Settings.tree(
                YamlReader.parse("{" + db.options() + ", table: t, " + more + "}", Origin.GENERATED),
                Registry.load(),
                warning -> {});
        TableOutput real = (TableOutput) options.create(Output.class);
        AtomicInteger left = new AtomicInteger(NEVER);
        UnaryOperator<Connection> crashing = connection -> intercept(Connection.class, connection, (name, proceed) -> {
            if (name.matches("createStatement|commit") && left.getAndDecrement() == 0) {
                connection.close();
                throw new Crash();
            }
            return proceed.call();
        });
        Dialect mortal = real.dialect() instanceof Postgres
                ? new Postgres() {
                    @Override
                    Connection connect(Settings given, String database, Properties properties) throws SQLException {
                        return crashing.apply(super.connect(given, database, properties));
                    }
                }
                : new MySql() {
                    @Override
                    Connection connect(Settings given, String database, Properties properties) throws SQLException {
                        return crashing.apply(super.connect(given, database, properties));
                    }
                };
        Output.Load load = new TableOutput(mortal, real.options(), real.mode())
                .begin(new Output.Job(SCHEMA, tasks, "owner", false));
        left.set(steps);
        return load;
    }

    /** Stages the rows 1 and 2, in a task each. */
    private List<Data> stage(String options, int tasks) throws IOException {
        List<Data> reports = new ArrayList<>();
        try (Output.Load load = begin(options, NEVER, tasks)) {
            for (int task = 0; task < 2; task++) {
                try (Output.Writer writer = load.open(task)) {
                    PageFiller pages = new PageFiller(
                            SCHEMA, "in", piece -> writer.encode(piece.read()).write());
                    pages.add((column, cells, row) -> cells.setLong(row, reports.size() + 1));
                    pages.flush();
                    writer.finish();
                    reports.add(writer.report());
                }
            }
        }
        return reports;
    }

    /** Says whether the commit came to its end within that many steps. */
    private boolean commit(String options, List<Data> reports, int steps) throws IOException {
        try (Output.Load load = begin(options, steps, reports.size())) {
            load.commit(reports);
            return true;
        } catch (Crash e) {
            return false;
        }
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
            List<Data> reports = stage(options, tasks);
            ended = commit(options, reports, crashes);
            int steps = 0;
            do {
                assertThat(ids()).isIn(List.of("0", "1"), after);
            } while (!commit(options, reports, steps++));
            assertThat(ids()).as("after a crash at step %d", crashes).isEqualTo(after);
            if (merges) {
                assertThat(db.sql("SELECT n FROM t WHERE id = 1")).containsExactly("1");
            }
            try (Output.Load load = begin(options, NEVER, 0)) {
                load.discardAllBut(List.of());
            }
            assertThat(db.tables()).containsExactly("t");
        }
        assertThat(crashes).isGreaterThan(8);
    }

    @Test
    void missingStagingTablesAreNoProofOfACommit() throws Exception {
        db.sql("CREATE TABLE t (id BIGINT)");
        List<Data> reports = stage("mode: insert", 2);
        for (Data report : reports) {
            db.sql("DROP TABLE " + report.text("staged"));
        }
        assertThatThrownBy(() -> commit("mode: insert", reports, NEVER)).isInstanceOf(Output.InDoubt.class);
        assertThat(ids()).isEmpty();
    }

    @Test
    void rowsThatAreLostAfterACommitFailedAreToBeLoadedAgain() throws Exception {
        db.sql("CREATE TABLE t (id BIGINT)");
        List<Data> reports = stage("mode: insert", 2);
        assertThatThrownBy(() -> commit("mode: insert, after_load: SELECT nonsense", reports, NEVER))
                .isInstanceOf(Output.Refused.class);
        db.sql("DELETE FROM " + reports.get(0).text("staged"));

        assertThatThrownBy(() -> commit("mode: insert", reports, NEVER))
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
        commit("mode: insert", reports, NEVER);
        commit("mode: insert", reports, NEVER);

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
            for (int steps = 0; !commit("mode: insert", reports, steps); steps++) {
                assertThat(ids()).containsExactly("1", "2");
            }
            commit("mode: insert", reports, NEVER);
        } else {
            db.sql("DROP TABLE " + staged);
            assertThatThrownBy(() -> commit("mode: insert", reports, NEVER)).isInstanceOf(Output.InDoubt.class);
        }
        assertThat(ids()).containsExactly("1", "2");
    }
}
