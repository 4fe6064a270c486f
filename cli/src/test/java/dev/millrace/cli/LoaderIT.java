package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testkit.Events;
import dev.millrace.testkit.Output;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LoaderIT extends Commands {
    private static final String CONFIG = """
            in: {type: file, path_prefix: in/, parser: {type: csv, columns: [{name: id, type: long}]}}
            out: {type: file, path_prefix: out/p, file_ext: csv, formatter: {type: csv, newline: LF, header_line: false}}
            """;
    private static final int FILES = 600;

    @Test
    void theFirstDayGoesFromExampleToRun() throws Exception {
        succeed("example try1");
        succeed("guess try1/seed.yml -o config.yml");
        assertThat(succeed("preview config.yml")).contains("|       1 |       32,864 | 2015-01-27 19:23:49 UTC |");
        assertThat(succeed("run config.yml -c diff.yml"))
                .contains("1,32864,2015-01-27 19:23:49,20150127,embulk")
                .endsWith("4 rows read, 4 written, 0 rejected\n");
        assertThat(succeed("preview config.yml -c diff.yml")).contains("diff.yml is ignored");
        assertThat(succeed("run -X max_threads=1 config.yml -c diff.yml"))
                .isEqualTo("0 rows read, 0 written, 0 rejected\n");
    }

    @Test
    void aGuessShowsNoPassword() throws Exception {
        Files.writeString(home.resolve("data.csv"), "a\n1\n");
        Files.writeString(
                home.resolve("seed.yml"),
                "in: {type: file, path_prefix: data}\nout: {type: postgresql, password: s3cret}");
        assertThat(succeed("guess seed.yml -o config.yml")).doesNotContain("s3cret");
        assertThat(home.resolve("config.yml")).content().contains("s3cret");
    }

    @ParameterizedTest
    @ValueSource(strings = {"run config.yml", "run config.yml -c diff.yml", "run config.yml -c diff.yml -r resume.yml"})
    void killsDuringTheTasksAndDuringTheCommitLeaveEachRowOnce(String line) throws Exception {
        Files.writeString(home.resolve("config.yml"), CONFIG);
        Path in = Files.createDirectory(home.resolve("in"));
        for (int file = 0; file < FILES; file++) {
            Files.write(in.resolve("f" + file), Events.numbers(file * 50, file * 50 + 50));
        }
        File out = Files.createDirectory(home.resolve("out")).toFile();
        String[] arguments = line.split(" ", -1);

        try (AgentProcess run = AgentProcess.millrace(home, arguments)) {
            run.spinUntil(() -> out.list().length > 20);
        }
        assertThat(out.list()).as("killed during the tasks").allMatch(name -> name.startsWith("."));
        try (AgentProcess run = AgentProcess.millrace(home, arguments)) {
            run.spinUntil(new File(out, "p000.00.csv")::exists);
        }
        assertThat(out.list()).as("killed during the commit").anyMatch(name -> name.startsWith("."));
        succeed(line);

        assertThat(Output.local(out.toPath()).finishedLines().stream()
                        .map(Integer::valueOf)
                        .sorted()
                        .toList())
                .isEqualTo(IntStream.range(0, FILES * 50).boxed().toList());
    }
}
