package dev.millrace.databases;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.page.BadDataException;
import dev.millrace.testkit.Database;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@EnumSource(Database.class)
class RefusedRowTest {
    @TempDir
    Path folder;

    private final Database.Fresh db;

    RefusedRowTest(Database server) throws SQLException {
        db = server.fresh();
    }

    private static String rows(int from, int to) {
        return IntStream.range(from, to).mapToObj(id -> id + ",a\n").collect(Collectors.joining());
    }

    private void assertRefusedAt(String place, String mode, String... files) {
        assertThatThrownBy(() -> new Loads(db, folder).files(files).run("table: t, mode: " + mode))
                .hasMessageStartingWith(folder.resolve(place) + ": the database says")
                .hasMessageNotContaining("millrace_")
                .matches(e -> e instanceof BadDataException || e.getCause() instanceof BadDataException, "is bad data");
    }

    @ParameterizedTest
    @ValueSource(strings = {"insert", "truncate_insert", "merge", "insert_direct", "merge_direct"})
    void aBadValueAndABrokenConstraintAreLocated(String mode) throws Exception {
        db.sql("CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(3) NOT NULL CHECK (v <> 'bad'))");
        for (String value : List.of("too long", "", "bad")) {
            assertRefusedAt("in_0001:23", mode, "", "1,\"x\ny\"\n" + rows(2, 22) + "22," + value + "\n" + rows(23, 40));
        }
        assertThat(db.sql("SELECT * FROM t")).isEmpty();
    }

    @Test
    void aRowOfALaterPageIsLocated() throws Exception {
        db.sql("CREATE TABLE t (id INT, v VARCHAR(2000) NOT NULL)");
        String wide = ("1," + "x".repeat(1999) + "\n").repeat(400);
        assertRefusedAt("in_0000:401", "insert", wide + "99999999999,a\n" + wide);
        assertRefusedAt("in_0000:401", "insert", wide + "1,\n" + wide);
    }

    @Test
    void theSecondOfTwoRowsWithOneKeyIsLocatedAmongManyFiles() throws Exception {
        db.sql("CREATE TABLE t (id INT PRIMARY KEY, v TEXT)");
        String[] files =
                IntStream.range(0, 50).mapToObj(i -> rows(5 * i, 5 * i + 5)).toArray(String[]::new);
        files[40] += "7,again\n1000,a\n";
        assertRefusedAt("in_0040:6", "insert", files);
        assertThat(db.tables()).containsExactly("t");
    }

    @Test
    void aBrokenForeignKeyIsLocatedEvenIfItIsDeferred() throws Exception {
        db.sql("CREATE TABLE p (id INT PRIMARY KEY); INSERT INTO p VALUES (1); CREATE TABLE t (id INT, v TEXT,"
                + " FOREIGN KEY (id) REFERENCES p (id)" + (db.server().speaksMySql() ? ")" : " INITIALLY DEFERRED)"));
        assertRefusedAt("in_0000:3", "insert", "1,a\n1,b\n2,c\n1,d\n");
    }
}
