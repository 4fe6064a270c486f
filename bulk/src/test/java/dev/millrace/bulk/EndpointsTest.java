package dev.millrace.bulk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.testkit.HdfsCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class EndpointsTest extends Loads {
    private static String command(String line) {
        return "in: {type: command, command: '" + line + "', parser: {type: csv, columns: [{name: n, type: long}]}}\n";
    }

    @Test
    void rowsGoToHdfsAndBack() throws IOException {
        var hdfs = HdfsCluster.shared().newFolder();
        put("in/a", "1,a\n");
        put("in/b", "2,서울\n");
        run(in("") + out(hdfs.uri() + "/p"), "");
        run(in("") + out(hdfs.uri() + "/p"), "");
        run(files().replace(folder + "/in/", "'" + hdfs.uri() + "/p'"), "c");
        assertThat(hdfs.names()).containsExactly("p000.00.csv", "p001.00.csv");
        assertThat(output().finishedLines()).containsExactly("1,a", "2,서울");
    }

    @Test
    void commandsGiveAndTakeRowsAndTheirFailuresCount() throws IOException {
        String out = "out: {type: command, command: 'gzip -d > " + folder
                + "/part$INDEX', encoders: [{type: gzip}], formatter: {type: jsonl}}";
        run(command("seq 100000") + out, "");
        assertThat(Files.readAllLines(folder.resolve("part0"))).hasSize(100_000).endsWith("{\"n\":100000}");
        assertThatThrownBy(() -> run(command("seq 3; exit 7") + out(folder + "/out/p"), ""))
                .hasMessage("the command ended with status 7");
        assertThatThrownBy(() -> run(command("seq 3") + out.replace("gzip -d", "cat >/dev/null; false"), ""))
                .hasMessage("the command ended with status 1");
        assertThat(output().names()).isEmpty();
    }

    @Test
    void aCutArchiveIsNamed() throws IOException {
        Path seed = Example.writeIn(folder.resolve("in"));
        Files.delete(seed);
        Path archive = folder.resolve("in/csv/sample_01.csv.gz");
        Files.write(archive, Arrays.copyOf(Files.readAllBytes(archive), 60));
        assertThatThrownBy(() -> run(files().replace("parser:", "decoders: [{type: gzip}], parser:"), ""))
                .hasMessageStartingWith(archive.toString());
    }
}
