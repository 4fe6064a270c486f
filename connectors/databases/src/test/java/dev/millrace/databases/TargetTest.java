package dev.millrace.databases;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.testkit.Database;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class TargetTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"insert", "merge", "insert_direct"})
    void longNamesAreCutAsPostgresCutsThem(String mode) throws Exception {
        Database.Fresh db = Database.POSTGRESQL.fresh();
        String name = "a" + "서".repeat(30);
        String options = "table: " + name + ", merge_keys: [" + name + "], mode: " + mode;
        new Loads(db, folder).files("1,a\n").run(name, options, Optional.empty());
        new Loads(db, folder).files("2,b\n").run(name, options, Optional.empty());

        assertThat(db.sql("SELECT " + name + " FROM " + name + " ORDER BY id")).containsExactly("a", "b");
    }

    @Test
    void twoColumnsNeverShareOne() throws Exception {
        Database.Fresh db = Database.POSTGRESQL.fresh();
        db.sql("CREATE TABLE t (id BIGINT)");
        assertThatThrownBy(() ->
                        new Loads(db, folder).files("1,2\n").run("ID", "table: t, mode: insert", Optional.empty()))
                .hasMessageContaining("both id and ID would go into its column id");
    }

    @Test
    void aNameThatMySqlWouldRefuseIsRefusedAtOnce() throws Exception {
        Loads loads = new Loads(Database.MARIADB.fresh(), folder).files("1,a\n");
        assertThatThrownBy(() -> loads.run("v".repeat(65), "table: t, mode: insert", Optional.empty()))
                .hasMessageContaining("longer than the 64 characters");
    }

    @ParameterizedTest
    @ValueSource(strings = {"insert", "truncate_insert", "merge", "insert_direct", "merge_direct"})
    void anIdentityColumnTakesTheRowsValues(String mode) throws Exception {
        Database.Fresh db = Database.POSTGRESQL.fresh();
        db.sql("CREATE TABLE t (id BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY, v TEXT)");
        Loads loads = new Loads(db, folder).files("7,a\n");
        loads.run("table: t, mode: " + mode);

        assertThat(db.sql("SELECT * FROM t")).containsExactly("7|a");
        assertThatThrownBy(() -> loads.run("table: t, mode: merge, merge_keys: [v]"))
                .hasMessageContaining("a merge cannot update id");
    }

    @ParameterizedTest
    @EnumSource(Database.class)
    void aComputedColumnIsLeftToTheServer(Database server) throws Exception {
        Database.Fresh db = server.fresh();
        db.sql(
                "CREATE TABLE t (id BIGINT, v VARCHAR(9) DEFAULT (LOWER('X')), twice BIGINT GENERATED ALWAYS AS (id * 2) STORED)");
        Loads loads = new Loads(db, folder).files("7,3\n");
        assertThatThrownBy(() -> loads.run("twice", "table: t, mode: insert", Optional.empty()))
                .hasMessageContaining("{type: remove_columns, remove: [twice]}");
        loads.run("table: t, mode: insert");

        assertThat(db.sql("SELECT * FROM t")).containsExactly("7|3|14");
    }
}
