package dev.millrace.databases;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.config.Registry;
import dev.millrace.api.config.Settings;
import dev.millrace.bulk.LoadConfig;
import dev.millrace.bulk.run.Coordinator;
import dev.millrace.bulk.run.Meter;
import dev.millrace.bulk.run.RunFiles;
import dev.millrace.testkit.Database;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AfterSelectTest {
    @TempDir
    Path folder;

    private final List<String> notes = new ArrayList<>();

    private Coordinator coordinator(String text) throws IOException {
        Path config = Files.writeString(folder.resolve("config.yml"), text);
        return new Coordinator(
                new RunFiles(config, Optional.empty(), Optional.empty(), Optional.empty(), folder),
                node -> new LoadConfig(Settings.tree(node, Registry.load(), warning -> {})),
                new Meter(),
                notes::add);
    }

    @ParameterizedTest
    @ValueSource(strings = {"insert", "insert_direct"})
    void noRunStartsWhileItMayNotHaveRun(String mode) throws Exception {
        Database.Fresh db = Database.POSTGRESQL.fresh();
        db.sql("CREATE TABLE queue (id INT)");
        db.sql("INSERT INTO queue VALUES (1)");
        String config = "in: {" + db.options() + ", table: queue, after_select: DELETE FROM queue}\nout: {"
                + db.options() + ", table: t, mode: " + mode + "}";
        assertThatThrownBy(() -> coordinator(config.replace("FROM queue", "FROM missing"))
                        .run())
                .hasMessageContaining("missing");
        db.sql("INSERT INTO queue VALUES (2)");

        for (int rerun = 0; rerun < 3; rerun++) {
            assertThatThrownBy(() -> coordinator(config).run()).hasMessageContaining("after_select may not have run");
        }
        assertThat(db.sql("SELECT id FROM t")).containsExactly("1");
        assertThat(db.sql("SELECT id FROM queue ORDER BY id")).containsExactly("1", "2");

        db.sql("DELETE FROM queue WHERE id = 1");
        coordinator(config).cleanUp();
        assertThat(notes).anyMatch(note -> note.contains("cleanup does not run its after_select"));
        coordinator(config).run();
        assertThat(db.sql("SELECT id FROM t ORDER BY id")).containsExactly("1", "2");
        assertThat(db.sql("SELECT id FROM queue")).isEmpty();
    }
}
