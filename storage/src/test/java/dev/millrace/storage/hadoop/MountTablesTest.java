package dev.millrace.storage.hadoop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.storage.Location;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MountTablesTest {
    private static final Map<String, String> TABLE = Map.of(
            "c.link./data",
            "hdfs://one/warehouse/",
            "c.link./data2/logs",
            "hdfs://two",
            "c.linkFallback",
            "hdfs://rest/",
            "default.link./a",
            "s3a://lake/b");

    @ParameterizedTest
    @CsvSource({
        "c, /data/%Y/x, hdfs://one/warehouse/%Y/x",
        "c, /data2/logs/x, hdfs://two/x",
        "c, /database/x, hdfs://rest/database/x",
        "'', /a/x, s3://lake/b/x"
    })
    void aPathLeadsToTheStoreOfItsMountPoint(String table, String path, String target) {
        assertThat(MountTables.resolve(TABLE, table, path)).isEqualTo(Location.parse(target));
    }

    @Test
    void aPathThatLeadsToNoneOrToSeveralIsRefused() {
        assertThatThrownBy(() -> MountTables.resolve(TABLE, "", "/other")).hasMessageContaining("has no link");
        assertThatThrownBy(() -> MountTables.resolve(TABLE, "c", "/data2/%{kind}"))
                .hasMessageContaining("several mount points");
    }
}
