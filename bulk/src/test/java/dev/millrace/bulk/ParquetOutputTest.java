package dev.millrace.bulk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.testkit.HdfsCluster;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ParquetOutputTest extends Loads {
    private String config(String options) {
        return in("").replace("type: string", "type: timestamp, format: '%F'") + "out: {type: parquet, path_prefix: "
                + folder + "/out/p" + options + "}";
    }

    private List<String> readBack() throws IOException {
        run(
                "in: {type: file, path_prefix: " + folder + "/out/, parser: {type: parquet}}\n"
                        + out(folder + "/csv/p"),
                "");
        return dev.millrace.testkit.Output.local(folder.resolve("csv")).finishedLines();
    }

    @Test
    void timesAreStringsOnlyWhereTheConfigSpellsThem() throws IOException {
        put("in/a", "1,2024-03-05\n");

        run(config(", compression_codec: GZIP, block_size: 1024"), "");
        assertThat(output().names()).containsExactly("p.000.parquet");
        assertThat(readBack()).containsExactly("1,2024-03-05 00:00:00.000000 +0000");

        run(
                config(
                        ", overwrite: true, max_file_size: 1000, column_options: {v: {format: '%d.%m. %H', timezone: Asia/Seoul}}"),
                "");
        assertThat(readBack()).containsExactly("1,05.03. 09");
        assertThat(notes).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", ", partition_by: [id]"})
    void partsAreReplacedOnlyIfTheConfigSaysSo(String options) throws IOException {
        put("in/a", "1,2024-03-05\n");
        run(config(options), "");
        put("in/a", "2,2024-03-06\n");

        assertThatThrownBy(() -> run(config(options), ""))
                .hasMessageContainingAll("p.000.parquet exists", "overwrite: true");
        assertThat(readBack()).singleElement().asString().startsWith("1,");
        run(config(options), "c");
        assertThat(readBack()).hasSize(2);
        run(config(options + ", overwrite: true"), "");
        assertThat(readBack()).singleElement().asString().startsWith("2,");
    }

    @Test
    void hadoopsSettingsNeverSendABarePathToTheWrongPlace() throws IOException {
        put("in/a", "1,2024-03-05\n");
        var hdfs = HdfsCluster.shared().newFolder();
        String path = URI.create(hdfs.uri()).getPath();
        String onHdfs = config(
                        ", extra_configurations: {fs.defaultFS: '" + hdfs.uri().replace(path, "/") + "'}")
                .replace(folder + "/out", path);

        run(onHdfs, "");
        assertThat(hdfs.names()).containsExactly("p.000.parquet");
        assertThatThrownBy(() -> run(onHdfs, "")).hasMessageContaining("p.000.parquet exists");
        assertThatThrownBy(() -> run(config(", config_files: [core-site.xml]"), ""))
                .hasMessageContaining("begin it with hdfs://");
    }
}
