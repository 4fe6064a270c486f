package dev.millrace.databases;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.page.BadDataException;
import dev.millrace.testkit.Database;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CopyWriterTest {
    @TempDir
    Path folder;

    @Test
    void aLongTaskKeepsItsRowsAndTheirLinesFromOneCopyToTheNext() throws Exception {
        Database.Fresh db = Database.POSTGRESQL.fresh();
        db.sql("CREATE TABLE t (id INT, v VARCHAR(1))");
        String rows = "1,a\n".repeat(700_000);
        assertThatThrownBy(
                        () -> new Loads(db, folder).files(rows + "2,too long\n").run("table: t, mode: insert_direct"))
                .isInstanceOf(BadDataException.class)
                .hasMessageContaining("in_0000:700001: ");
        new Loads(db, folder).files(rows).run("table: t, mode: insert_direct");

        assertThat(db.sql("SELECT COUNT(*) FROM t")).containsExactly("700000");
    }
}
