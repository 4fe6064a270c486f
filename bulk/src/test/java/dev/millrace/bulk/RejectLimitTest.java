package dev.millrace.bulk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.page.BadDataException;
import dev.millrace.bulk.run.Counts;
import dev.millrace.bulk.run.Meter;
import dev.millrace.storage.LocalFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RejectLimitTest extends Loads {
    private String tolerant(String exec) {
        return in(", stop_on_invalid_record: false") + out(folder + "/out/p") + "exec: {" + exec + "}";
    }

    private List<String> rejectedRowsNamedBy(Throwable failure) throws IOException {
        List<Path> files = LocalFiles.list(folder.resolve("rejects")).stream()
                .filter(file -> failure.getMessage().contains(file.toString()))
                .toList();
        assertThat(files).hasSize(1);
        return Files.readAllLines(files.get(0));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "c", "r", "cr"})
    void aRunThatRejectsEveryRowFailsAndChangesNothing(String flags) throws IOException {
        put("out/p000.00.csv", "0,earlier\n");
        put("in/a", "x,a\n");
        put("in/b", "y,b\n");

        for (int attempt = 0; attempt < 2; attempt++) {
            assertThatThrownBy(() -> run(tolerant(""), flags))
                    .isInstanceOf(BadDataException.class)
                    .hasMessageContaining("every row was rejected")
                    .satisfies(
                            failure -> assertThat(rejectedRowsNamedBy(failure)).hasSize(2));
        }
        assertThat(output().finishedLines()).containsExactly("0,earlier");
        assertThat(folder.resolve("diff.yml")).doesNotExist();
    }

    @ParameterizedTest
    @CsvSource({"2, 1", "50%, 49.9%", "100%, 0"})
    void theLimitCountsOverAllFiles(String enough, String tooLow) throws IOException {
        put("in/a", "1,a\nx,a\n");
        put("in/b", "2,b\ny,b\n");

        assertThatThrownBy(() -> run(tolerant("max_rejected: " + tooLow), ""))
                .isInstanceOf(BadDataException.class)
                .hasMessageContaining("max_rejected is " + tooLow)
                .satisfies(failure -> assertThat(rejectedRowsNamedBy(failure)).isNotEmpty());
        assertThat(output().names()).isEmpty();
        assertThat(run(tolerant("max_rejected: " + enough), "")).isEqualTo(new Counts(4, 2, 2));
    }

    @Test
    void aCountStopsTheRunInTheMiddleOfAFile() throws IOException {
        int rows = 3_000_000;
        put("in/a", "x,a\ny,a\n" + "1,aaaa\n".repeat(rows));
        Meter meter = new Meter();

        assertThatThrownBy(() -> coordinator(tolerant("max_rejected: 1, max_threads: 1"), "", meter)
                        .run())
                .satisfies(failure -> assertThat(rejectedRowsNamedBy(failure)).hasSize(2));
        assertThat(meter.counts().read()).isLessThan(rows / 2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"0.05", "-1", "101%", "many"})
    void anUnclearLimitIsRefused(String limit) throws IOException {
        put("in/a", "1,a\n");

        assertThatThrownBy(() -> run(tolerant("max_rejected: " + limit), "")).hasMessageContaining("such as 0.5%");
    }
}
