package dev.millrace.bulk.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.load.Data;
import dev.millrace.api.page.Schema;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RunRecordTest {
    @TempDir
    Path folder;

    /** The last journal is larger than a config may be. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 200, 8_001})
    void anyNumberOfTasksIsReadBack(int count) throws IOException {
        List<TaskResult> tasks = IntStream.range(0, count)
                .mapToObj(task -> new TaskResult(
                        Data.NONE.with("path", "in/" + task),
                        Data.NONE,
                        Data.NONE.with("staged", "x".repeat(count + 500)),
                        Counts.NONE,
                        ""))
                .toList();
        RunInfo info = new RunInfo(new LoadIdentity("owner", "out", "input"), "config", "now", new Schema(List.of()));

        new RunRecord(info, tasks, Data.NONE, Optional.empty(), false).write(folder.resolve("journal"));

        assertThat(RunRecord.read(folder.resolve("journal"), old -> old)
                        .orElseThrow()
                        .tasks())
                .isEqualTo(tasks);
    }
}
