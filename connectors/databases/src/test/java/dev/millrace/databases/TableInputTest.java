package dev.millrace.databases;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.millrace.api.config.ConfigException;
import dev.millrace.testkit.Database;
import java.nio.file.Files;
import java.nio.file.Path;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TableInputTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @EnumSource(Database.class)
    void sqlThatTheServerCannotUnderstandIsAMistakeInTheConfig(Database server) throws Exception {
        Database.Fresh db = server.fresh();
        db.sql("CREATE TABLE t (id INT)");
        for (String in :
                new String[] {"table: nope", "table: t, where: nope > 1", "table: t, order_by: nope", "query: nope 1"
                }) {
            assertThatThrownBy(() -> new ValueLoads(db, folder).rows(in))
                    .satisfiesAnyOf(
                            failure -> assertThat(failure).isInstanceOf(ConfigException.class),
                            failure -> assertThat(failure).hasCauseInstanceOf(ConfigException.class))
                    .hasMessageContainingAll("the database says", "nope");
        }
    }

    @Test
    void anEmptyPostgresPasswordIsLookedUpInThePasswordFile() throws Exception {
        Database.Fresh db = Database.POSTGRESQL.fresh();
        String user = db.name();
        db.sql("CREATE USER " + user + " PASSWORD 'secret'; COPY (VALUES ('host all " + user
                + " all scram-sha-256'), ('host all all all trust')) TO '"
                + db.sql("SHOW hba_file").get(0) + "'; SELECT pg_reload_conf()");
        String in = db.options().replace("user: postgres", "user: " + user) + ", password: '', query: SELECT 1 AS id";
        ThrowingCallable load = () -> new ValueLoads(db, folder).run(in, "", "type: 'null'");
        await().untilAsserted(
                        () -> assertThatThrownBy(load).rootCause().hasMessageContaining("no password was provided"));

        System.setProperty(
                "org.postgresql.pgpassfile",
                Files.writeString(folder.resolve("pgpass"), "*:*:*:" + user + ":secret\n")
                        .toString());
        try {
            assertThatCode(load).doesNotThrowAnyException();
        } finally {
            System.clearProperty("org.postgresql.pgpassfile");
        }
    }

    @Test
    void theRowFilterComparesADateByItsDayUnlessTheTimeNamesAZone() throws Exception {
        Database.Fresh db = Database.POSTGRESQL.fresh();
        db.sql("CREATE TABLE t AS SELECT 1 AS id, DATE '2024-03-01' AS d UNION SELECT 2, DATE '2024-03-02'");
        for (String test : new String[] {
            "where: \"d = TIMESTAMP '2024-03-01'\"",
            "where: \"'2024-03-02' > d\"",
            "where: \"d = '2024-02-29 15:00:00 +0000'\"",
            "conditions: [{column: d, argument: '2024-03-01', format: '%F'}]",
            "conditions: [{column: d, argument: '2024-02-29 15', format: '%F %H', timezone: UTC}]"
        }) {
            assertThat(new ValueLoads(db, folder)
                            .lines(
                                    "table: t, default_timezone: Asia/Tokyo",
                                    "{type: row, " + test + "}, {type: remove_columns, keep: [id]}",
                                    "type: csv, header_line: false"))
                    .as(test)
                    .containsExactly("1");
        }
    }
}
