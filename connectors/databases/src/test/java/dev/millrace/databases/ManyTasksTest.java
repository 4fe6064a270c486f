package dev.millrace.databases;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.testkit.Database;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@EnumSource(Database.class)
class ManyTasksTest {
    private static final int FILES = 60 + 2 * Runtime.getRuntime().availableProcessors();

    @TempDir
    Path folder;

    private final Database.Fresh db;

    ManyTasksTest(Database server) throws SQLException {
        db = server.fresh();
    }

    @Test
    void tasksShareStagingTablesAndAResumedRunLoadsEachRowOnceAndInOrder() throws Exception {
        db.sql("CREATE TABLE t (n SERIAL PRIMARY KEY, id INT, v TEXT)");
        String[] files = IntStream.range(0, FILES).mapToObj(i -> i + ",a\n").toArray(String[]::new);
        files[7] = "";
        files[FILES - 1] = "bad,a\n";
        Loads loads = new Loads(db, folder).files(files);
        Optional<Path> resume = Optional.of(folder.resolve("resume.yml"));
        assertThatThrownBy(() -> loads.run("v", "table: t, mode: insert", resume))
                .hasMessageContaining("bad");
        assertThat(db.tables()).hasSizeBetween(2, FILES / 2);

        // The rows that the first file has staged stay in a shared table, and must be passed over.
        Files.writeString(folder.resolve("in_0000"), "0,changed\n");
        Files.writeString(folder.resolve("in_%04d".formatted(FILES - 1)), (FILES - 1) + ",a\n");
        loads.run("v", "table: t, mode: insert", resume);

        assertThat(db.sql("SELECT id, v FROM t ORDER BY n"))
                .isEqualTo(IntStream.range(0, FILES)
                        .filter(i -> i != 7)
                        .mapToObj(i -> i + (i == 0 ? "|changed" : "|a"))
                        .toList());
        assertThat(db.tables()).containsExactly("t");
    }

    @ParameterizedTest
    @ValueSource(strings = {"merge", "merge_direct"})
    void theLastFileWinsAMerge(String mode) throws Exception {
        new Loads(db, folder)
                .files(IntStream.range(0, FILES)
                        .mapToObj(i -> "1,first\n1," + i + "\n" + (i + 2) + ",own\n")
                        .toArray(String[]::new))
                .run("table: t, merge_keys: [id], mode: " + mode);

        assertThat(db.sql("SELECT * FROM t")).hasSize(FILES + 1).contains("1|" + (FILES - 1));
        assertThat(db.tables()).containsExactly("t");
    }

    @Test
    void cleanupDropsStagingTablesThatNoResumeFileNames() throws Exception {
        String[] files = IntStream.range(0, FILES).mapToObj(i -> i + ",a\n").toArray(String[]::new);
        files[FILES - 1] = "bad,a\n";
        Loads loads = new Loads(db, folder).files(files);
        Path resume = folder.resolve("resume.yml");
        assertThatThrownBy(() -> loads.run("v", "table: t, mode: insert", Optional.of(resume)))
                .hasMessageContaining("bad");
        Files.delete(resume);
        assertThat(db.tables()).isNotEmpty();

        loads.coordinator("v", "table: t, mode: insert", Optional.empty()).cleanUp();

        assertThat(db.tables()).isEmpty();
    }
}
