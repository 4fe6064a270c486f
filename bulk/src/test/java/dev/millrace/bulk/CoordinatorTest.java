package dev.millrace.bulk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.bulk.run.Counts;
import dev.millrace.bulk.run.Meter;
import dev.millrace.records.json.Json;
import dev.millrace.storage.LocalFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CoordinatorTest extends Loads {
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 7})
    void anyNumberOfThreadsGivesTheSameBytesThoughChunksEndInsideQuotes(int threads) throws IOException {
        String rows = IntStream.range(0, 40_000)
                .mapToObj(id -> id + ",\"" + ("\n" + id + ",\"\"").repeat(1 + id % 9) + "\"\n")
                .collect(Collectors.joining());
        put("in/a", rows);
        assertThat(run(files() + "exec: {max_threads: " + threads + "}", "")).isEqualTo(new Counts(40_000, 40_000, 0));
        assertThat(output().texts().equals(List.of(rows))).isTrue();
    }

    @Test
    void aRerunReplacesItsOwnPartsAndAFailedOneChangesNothing() throws IOException {
        for (String name : List.of("a", "b", "c")) {
            put("in/" + name, "1," + name + "\n");
        }
        put("out/p1000.00.csv", "of another job\n");
        run(files(), "");
        put("in/a", "");
        put("in/c", "x,c\n");
        assertThatThrownBy(() -> run(files(), ""))
                .hasMessageStartingWith(folder + "/in/c:1: column id: \"x\" is not a whole number");
        assertThat(output().finishedLines()).containsExactly("1,a", "1,b", "1,c", "of another job");
        put("in/c", "");
        run(files(), "");
        assertThat(output().texts()).containsExactly("1,b\n", "of another job\n");
    }

    @Test
    void toleratedRowsGoToARejectFile() throws IOException {
        put("in/a", "1,a\nx,b\n3,c\n");
        assertThat(run(
                        in(", stop_on_invalid_record: false") + out(folder + "/out/p")
                                + "filters: [{type: row, where: id > 1}]",
                        ""))
                .isEqualTo(new Counts(3, 1, 1));
        assertThat(LocalFiles.list(folder.resolve("rejects")))
                .singleElement()
                .satisfies(file -> assertThat(Json.parse(Files.readString(file)))
                        .isEqualTo(Map.of(
                                "version",
                                1L,
                                "file",
                                folder + "/in/a",
                                "line",
                                2L,
                                "reason",
                                "column id: \"x\" is not a whole number",
                                "row",
                                "x,b")));
    }

    @Test
    void anIncrementalRunLoadsNewFilesWhateverTheirNames() throws IOException {
        assertThatThrownBy(() -> run(files(), "")).hasMessageContaining("no file's path begins with this");
        put("in/data_9", "9,a\n");
        run(files(), "c");
        put("in/data_10", "10,a\n");
        run(files(), "c");
        assertThat(run(files(), "c").read()).isZero();
        assertThat(output().texts()).containsExactly("9,a\n", "10,a\n");
    }

    @Test
    void embulksDiffAndAnEditedLastPathCount() throws IOException {
        for (String name : List.of("a", "b", "c")) {
            put("in/" + name, "1," + name + "\n");
        }
        put("diff.yml", "in: {last_path: " + folder + "/in/b}\nout: {}\n");
        run(files(), "c");
        put(
                "diff.yml",
                Files.readString(folder.resolve("diff.yml"))
                        .replaceFirst("(?m)^  last_path: .*", "  last_path: " + folder + "/in/a"));
        run(files(), "c");
        assertThat(output().finishedLines()).containsExactly("1,c", "1,b", "1,c");
    }

    @Test
    void aResumedRunKeepsItsFinishedTasksAndCleanupDropsThem() throws IOException {
        String config = files() + "exec: {max_threads: 1}";
        put("in/a", "1,a\n");
        put("in/b", "x,b\n");
        assertThatThrownBy(() -> run(config, "r")).hasMessageContaining("in/b:1");
        coordinator(config, "r", new Meter()).cleanUp();
        assertThat(output().names()).isEmpty();

        assertThatThrownBy(() -> run(config, "r")).hasMessageContaining("in/b:1");
        FileTime time = Files.getLastModifiedTime(folder.resolve("in/a"));
        put("in/a", "7,z\n");
        Files.setLastModifiedTime(folder.resolve("in/a"), time);
        put("in/b", "22,b\n");
        assertThat(run(config, "r").written()).isEqualTo(2);
        assertThat(output().finishedLines()).as("a was not read again").containsExactly("1,a", "22,b");
        assertThat(folder.resolve("resume.yml")).doesNotExist();
    }

    /** A run had renamed one of its two parts when it was killed. Never change a fixture: add one for each new version. */
    @Test
    void version1OfTheDiffAndOfTheRunRecordOpen() throws IOException {
        for (Map.Entry<String, String> fixture : Map.of(
                        "diff-1.yml", "diff.yml", "run-1.yml", ".millrace-diff.yml.commit")
                .entrySet()) {
            put(
                    fixture.getValue(),
                    new String(
                                    getClass()
                                            .getResourceAsStream("/fixtures/" + fixture.getKey())
                                            .readAllBytes(),
                                    UTF_8)
                            .replace("FOLDER", folder.toString()));
        }
        for (String name : List.of("a", "b", "c", "d")) {
            put("in/" + name, "1," + name + "\n");
        }
        put("out/p000.00.csv", "1,b\n");
        put("out/.millrace-0-part-2", "1,c\n");
        run(files(), "c");
        assertThat(output().finishedLines()).containsExactly("1,b", "1,c", "1,d");
    }

    @Test
    void aPrefixMayBeSpeltAnotherWay() throws IOException {
        put("in/a", "1,a\n");
        run(files(), "c");
        put("in/b", "2,b\n");
        run(files().replace("/in/", "/./in/"), "c");

        assertThat(output().finishedLines()).containsExactly("1,a", "2,b");
    }

    @Test
    void anUnfinishedCommitIsNotMadeToAnotherDestination() throws IOException {
        put(".millrace-diff.yml.commit", "{version: 1, destination: /elsewhere/p, tasks: []}");
        put("in/a", "1,a\n");

        assertThatThrownBy(() -> run(files(), "c")).hasMessageContaining("has not finished its commit to /elsewhere/p");
        assertThat(folder.resolve(".millrace-diff.yml.commit")).exists();
    }

    @Test
    void aFileWhoseNameIsNotUtf8IsNotSkipped() throws Exception {
        put("in/a", "1,a\n");
        assertThat(new ProcessBuilder("sh", "-c", "cp a \"$(printf 'caf\\351')\"")
                        .directory(folder.resolve("in").toFile())
                        .start()
                        .waitFor())
                .isZero();

        assertThatThrownBy(() -> run(files(), "")).hasMessageContaining("rename it");
    }
}
