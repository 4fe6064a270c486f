package dev.millrace.databases;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.testkit.Database;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@EnumSource(names = {"MARIADB", "MYSQL"})
class MySqlOutputTest {
    @TempDir
    Path folder;

    private final Database.Fresh db;

    MySqlOutputTest(Database server) throws SQLException {
        db = server.fresh();
    }

    private void load(String csv, String options) throws IOException {
        new Loads(db, folder).files(csv).run(options);
    }

    @ParameterizedTest
    @ValueSource(strings = {"merge", "merge_direct", "merge, merge_rule: ['v = VALUES(v)']"})
    void aCollisionOnASecondUniqueIndexChangesNothing(String mode) throws Exception {
        db.sql("CREATE TABLE t (id BIGINT PRIMARY KEY, v VARCHAR(9) UNIQUE); INSERT INTO t VALUES (1, 'ann')");
        for (String csv : List.of("2,bo\n3,ann\n", "2,bo\n3,bo\n")) {
            assertThatThrownBy(() -> load(csv, "table: t, mode: " + mode)).hasMessageContaining("second unique index");
        }
        assertThat(db.sql("SELECT * FROM t")).containsExactly("1|ann");
    }

    @ParameterizedTest
    @ValueSource(strings = {"merge", "merge_direct", "insert", "insert_direct"})
    void idZeroIsKeptAndANullIdIsNumbered(String mode) throws Exception {
        db.sql("CREATE TABLE t (id BIGINT AUTO_INCREMENT PRIMARY KEY, v TEXT)");
        load("0,none\n1,ann\n,bo\n", "table: t, mode: " + mode);
        assertThat(db.sql("SELECT LEAST(id, 2), v FROM t")).containsExactly("0|none", "1|ann", "2|bo");
    }

    @Test
    void keysThatDifferByATrailingBlankAreNeverJoined() throws Exception {
        String csv = "1,a\n2,\"a \"\n3,a\n";
        load(csv, "table: t, mode: merge, merge_keys: [v]");
        assertThat(db.sql("SELECT * FROM t")).containsExactlyInAnyOrder("3|a", "2|a ");

        db.sql("CREATE TABLE padded (id BIGINT, v VARCHAR(9) COLLATE utf8mb4_general_ci PRIMARY KEY)");
        assertThatThrownBy(() -> load(csv, "table: padded, mode: merge")).hasMessageContaining("trailing blanks");
        load("1,a\n2,A\n", "table: padded, mode: merge");
        assertThat(db.sql("SELECT * FROM padded")).containsExactly("2|A");
    }

    @Test
    void aParentTableIsNotReplaced() throws Exception {
        db.sql(
                "CREATE TABLE t (id BIGINT PRIMARY KEY); CREATE TABLE child (p BIGINT, FOREIGN KEY (p) REFERENCES t (id))");
        assertThatThrownBy(() -> load("1,a\n", "table: t, mode: replace")).hasMessageContaining("foreign key of child");
        assertThat(db.tables()).containsExactlyInAnyOrder("t", "child");
    }
}
