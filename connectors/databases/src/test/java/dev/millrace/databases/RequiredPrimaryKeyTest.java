package dev.millrace.databases;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testkit.Database;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RequiredPrimaryKeyTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"sql_require_primary_key", "sql_generate_invisible_primary_key"})
    void everyModeWorksWhereTablesMustHaveAKey(String variable) throws Exception {
        Database.Fresh db = Database.MYSQL.fresh();
        for (TableOutput.Mode mode : TableOutput.Mode.values()) {
            String options = "table: t_" + mode + ", mode: " + mode + ", options: {sessionVariables: " + variable
                    + "=ON}" + (mode.merges() ? ", merge_keys: [id]" : "");
            new Loads(db, folder).files("1,a\n").run(options);
            new Loads(db, folder).files("2,b\n").run(options);
            assertThat(db.sql("SELECT * FROM t_" + mode)).endsWith("2|b");
        }
    }
}
