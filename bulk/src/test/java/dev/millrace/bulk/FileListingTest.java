package dev.millrace.bulk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.config.ConfigException;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FileListingTest extends Loads {
    private String from(String prefix) {
        return files().replace("/in/", "/" + prefix);
    }

    @Test
    void markersArePassedOverWithoutAWarning() throws IOException {
        put("in/_day=1/part", "1,a\n");
        for (String marker : List.of("_SUCCESS", "_day=1/.part.crc", "_millrace/log", "_committed_12")) {
            put("in/" + marker, "not a row");
        }
        run(files(), "");
        assertThat(output().finishedLines()).containsExactly("1,a");
        assertThat(notes).noneMatch(note -> note.contains("passed over"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"_b", ".b", "b.tmp", "b._COPYING_", "_temporary/0/b", ".hive-staging_1/b"})
    void whatMayHoldRowsIsNamedAndCanBeAskedFor(String name) throws IOException {
        put("in/a", "1,a\n");
        put("in/" + name, "2,b\n");
        assertThat(run(files(), "").written()).isOne();
        assertThat(notes).anyMatch(note -> note.contains("/in/" + name.split("/", -1)[0]));
        assertThat(run(from("in/" + name), "").written()).isOne();
        assertThat(output().finishedLines()).containsExactly("2,b");
        assertThat(run(from("in/, read_hidden_files: true"), "").written()).isEqualTo(2);
    }

    @Test
    void aFileInUseIsLoadedOnceWhenItIsComplete() throws IOException {
        put("in/events.1.tmp", "1,a\n");
        assertThatThrownBy(() -> run(from("in/events"), "")).hasMessageContaining("files in use");
        run(from("in/events"), "c");
        Files.move(folder.resolve("in/events.1.tmp"), folder.resolve("in/events.1"));
        run(from("in/events"), "c");
        assertThat(output().finishedLines()).containsExactly("1,a");
    }

    @Test
    void theEmptyResultOfAJobIsNoError() throws IOException {
        put("in/_SUCCESS", "");
        assertThat(run(files(), "").read()).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"in/", "in/a", "in"})
    void anEmptyFolderIsQuietAndAMissingOneIsAnError(String prefix) throws IOException {
        put("in/a", "1,a\n");
        run(from(prefix), "c");
        Files.delete(folder.resolve("in/a"));
        assertThat(run(from(prefix), "c").read()).isZero();
        Files.delete(folder.resolve("in"));
        assertThatThrownBy(() -> run(from(prefix), "c"))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("does not exist");
    }
}
