package dev.millrace.bulk.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.millrace.api.config.Registry;
import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Data;
import dev.millrace.api.load.Input;
import dev.millrace.api.load.Output;
import dev.millrace.bulk.LoadConfig;
import dev.millrace.records.FilterChain;
import dev.millrace.records.config.YamlReader;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs tasks as another process would: from the config and the task's JSON, with no object of the coordinator's. */
class TaskRunnerTest {
    private static final String OWNER = "0123456789ab";
    private static final ObjectMapper JSON =
            new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

    @TempDir
    Path folder;

    private LoadConfig config(String in) throws IOException {
        Path file = Files.writeString(
                folder.resolve("config.yml"), """
                in: %s
                filters: [{type: remove_columns, remove: [secret]}]
                out: {type: file, path_prefix: DIR/out/p, file_ext: csv, formatter: {type: csv, newline: LF, header_line: false}}
                exec: {reject_dir: DIR/rejects}
                """.formatted(in).replace("DIR", folder.toString()));
        return new LoadConfig(Settings.tree(YamlReader.read(file), Registry.load(), warning -> {}));
    }

    private LoadConfig files() throws IOException {
        return config(
                "{type: file, path_prefix: DIR/in_, parser: {type: csv, newline: LF, skip_header_lines: 1, stop_on_invalid_record: false,"
                        + " columns: [{name: id, type: long}, {name: v, type: string}, {name: secret, type: string}]}}");
    }

    private TaskResult runElsewhere(LoadConfig config, String task) throws IOException {
        StringWriter result = new StringWriter();
        TaskRunner.runDetached(
                config, JSON.readValue(task, TaskSpec.class), (index, done) -> JSON.writeValue(result, done));
        return JSON.readValue(result.toString(), TaskResult.class);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aTaskRunsFromTheConfigAndItsSerializedForm(boolean incremental) throws IOException {
        // Only the header that the plan shares can tell the second task how its columns are ordered.
        Files.writeString(folder.resolve("in_a"), "No,Value,Code\n1,a,x\nbad,b,x\n");
        Files.writeString(folder.resolve("in_b"), "Value,Code,No\nc,x,3\n");
        LoadConfig config = files();
        try (Input.Plan plan = config.input().plan(TaskRunner.purpose(incremental));
                FilterChain filters = FilterChain.bind(config.options(), plan.schema());
                Output.Load load = config.output().begin(new Output.Job(filters.schema(), 2, OWNER, incremental))) {
            List<TaskResult> results = new ArrayList<>();
            for (TaskSpec spec : TaskSpec.allOf(plan, OWNER, incremental)) {
                results.add(runElsewhere(files(), JSON.writeValueAsString(spec)));
            }
            assertThat(results)
                    .extracting(TaskResult::counts)
                    .containsExactly(new Counts(2, 1, 1), new Counts(1, 1, 0));
            assertThat(Path.of(results.get(0).rejects())).content().contains("bad,b,x");
            assertThat(folder.resolve("out/p000.00.csv")).doesNotExist();

            load.commit(results.stream().map(TaskResult::output).toList());

            assertThat(folder.resolve("out/p000.00.csv")).hasContent("1,a");
            assertThat(folder.resolve("out/p001.00.csv")).hasContent("3,c");
            Data diff = plan.diff(results.stream().map(TaskResult::input).toList());
            assertThat(diff.data("loaded").data("files").text(folder + "/in_b"))
                    .matches(incremental ? "20 \\p{XDigit}{8} .*" : "20 - - 0");
        }
    }

    @Test
    void anInputThatIsBoundToItsCoordinatorIsRefused() throws IOException {
        LoadConfig config = config("{type: command, command: 'true', parser: {type: json}}");
        String task = JSON.writeValueAsString(new TaskSpec(0, 1, Data.NONE, Data.NONE, OWNER, false));
        assertThatThrownBy(() -> runElsewhere(config, task)).hasMessageContaining("only by the process that plans");
    }
}
