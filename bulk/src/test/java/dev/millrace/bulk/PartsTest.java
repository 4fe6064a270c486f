package dev.millrace.bulk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How the file output divides rows into parts, and commits them in several folders. */
class PartsTest extends FaultyLoads {
    private static final List<String> OLD = List.of("v=a/p000.00.csv 0,a", "v=gone/p000.00.csv 0,gone");

    private String partitioned(String more) {
        return in("") + out(folder + "/out/p").replace("file_ext", more + ", file_ext") + "exec: {max_threads: 1}";
    }

    /** Lists each file, hidden ones too, with its lines. */
    private List<String> contents() throws IOException {
        List<String> contents = new ArrayList<>();
        for (String name : output().names()) {
            contents.add(
                    name + " " + String.join(" ", output().text(name).lines().toList()));
        }
        return contents;
    }

    @Test
    void rowsGoToHiveStyleFoldersAndTheirValuesStayText() throws IOException {
        put("in/a", "1,KR\n2,../x=y\n3,\n4,KR\n");
        put("in/b", "5,KR\n");

        run(partitioned("partition_by: [v]"), "");

        assertThat(contents())
                .containsExactlyInAnyOrder(
                        "v=KR/p000.00.csv 1,KR 4,KR",
                        "v=KR/p001.00.csv 5,KR",
                        "v=..%2Fx%3Dy/p000.00.csv 2,../x=y",
                        "v=__HIVE_DEFAULT_PARTITION__/p000.00.csv 3,");
    }

    @Test
    void aRunThatHasLostItsDiffFileWarnsOfTheEarlierParts() throws IOException {
        String config = partitioned("partition_by: [v]");
        put("in/a", "1,KR\n");
        run(config, "c");
        run(config, "c");
        assertThat(notes).isEmpty();
        Files.delete(folder.resolve("diff.yml"));

        run(config, "c");

        assertThat(notes).singleElement().asString().contains("diff.yml does not exist", "v=KR/p000.00.csv");
    }

    @Test
    void aPartOfATimeNamesAFolder() throws IOException {
        put("in/a", "86399,a\n");

        run(
                partitioned("partition_by: [{name: dt, column: id, format: '%F', timezone: Asia/Tokyo}, v]")
                        .replace("type: long", "type: timestamp, format: '%s'"),
                "");

        assertThat(output().names()).containsExactly("dt=1970-01-02/v=a/p000.00.csv");
    }

    @Test
    void aValueTooLongForAFolderNamesItsRow() throws IOException {
        put("in/a", "1,a\n2," + "x".repeat(300) + "\n");

        assertThatThrownBy(() -> run(partitioned("partition_by: [v]"), ""))
                .hasMessageContainingAll("in/a:2", "too long");
        assertThat(output().names()).isEmpty();
    }

    @Test
    void partsRollBySizeInOrder() throws IOException {
        List<String> lines =
                IntStream.range(0, 300_000).mapToObj(id -> id + ",value").toList();
        put("in/a", String.join("\n", lines));

        run(partitioned("max_file_size: 1000000"), "");

        assertThat(output().finishedLines()).isEqualTo(lines);
        assertThat(output().texts())
                .hasSizeBetween(3, 4)
                .allSatisfy(text -> assertThat(text.length()).isLessThan(1_600_000));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "cr"})
    void aCrashAtEveryStepOfACommitToSeveralPartitions(String flags) throws IOException {
        Path root = folder;
        for (int step = 0; ; step++) {
            folder = root.resolve("scene" + step);
            put("out/v=a/p000.00.csv", "0,a\n");
            put("out/v=gone/p000.00.csv", "0,gone\n");
            put("in/a", "1,a\n2,new\n");
            String config = partitioned("partition_by: [v]");
            boolean crashed = crashAt(commitStep(step), () -> run(config, flags));
            if (crashed) {
                run(config, flags);
            }

            assertThat(contents())
                    .as("step " + step)
                    .containsExactlyInAnyOrderElementsOf(
                            flags.isEmpty()
                                    ? List.of("v=a/p000.00.csv 1,a", "v=new/p000.00.csv 2,new")
                                    : List.of(
                                            OLD.get(0), OLD.get(1), "v=a/p001.00.csv 1,a", "v=new/p000.00.csv 2,new"));
            if (!crashed) {
                assertThat(step).isGreaterThan(8);
                return;
            }
        }
    }

    @Test
    void aFailedRenameInTheLastPartitionRestoresAllOfThem() throws IOException {
        put("out/v=a/p000.00.csv", "0,a\n");
        put("out/v=gone/p000.00.csv", "0,gone\n");
        put("in/a", "1,a\n2,new\n");
        fault = step -> {
            if (renameTo("v=new/p000.00.csv").test(step)) {
                throw new IOException("no");
            }
        };

        assertThatThrownBy(() -> run(partitioned("partition_by: [v]"), ""))
                .hasMessageContaining("the earlier output is kept");
        assertThat(contents()).containsExactlyInAnyOrderElementsOf(OLD);
    }

    @Test
    void smallInputsShareAParquetPartAndEachIsLoadedOnce() throws Exception {
        String config = in("") + "out: {type: file, path_prefix: " + folder
                + "/out/p, file_ext: parquet, formatter: {type: parquet}}\n";
        for (int file = 0; file < 30; file++) {
            put("in/" + (100 + file), file + ",a\n");
        }
        run(config, "c");
        put("in/200", "30,a\n");
        run(config, "c");
        assertThat(output().names()).containsExactly("p000.00.parquet", "p001.00.parquet");

        run(
                "in: {type: file, path_prefix: " + folder + "/out/, parser: {type: parquet}}\n"
                        + out(folder + "/text/p"),
                "");

        assertThat(dev.millrace.testkit.Output.local(folder.resolve("text")).finishedLines())
                .isEqualTo(
                        IntStream.rangeClosed(0, 30).mapToObj(id -> id + ",a").toList());
    }

    @Test
    void withoutColumnsALaterFileMayNotHaveMore() throws IOException {
        put("in/a", "1,a\n");
        String toParquet = "out: {type: file, path_prefix: " + folder
                + "/typed/%s, file_ext: parquet, formatter: {type: parquet}}\n";
        run(in("") + "filters: [{type: remove_columns, remove: [v]}]\n" + toParquet.formatted("1"), "");
        run(in("") + toParquet.formatted("2"), "");

        assertThatThrownBy(() -> run(
                        "in: {type: file, path_prefix: " + folder + "/typed/, parser: {type: parquet}}\n"
                                + out(folder + "/out/p"),
                        ""))
                .hasMessageContaining("has a column v that the first file lacks");
    }
}
