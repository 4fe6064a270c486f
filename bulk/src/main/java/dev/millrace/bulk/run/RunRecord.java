package dev.millrace.bulk.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.load.Data;
import dev.millrace.bulk.LoadConfig;
import dev.millrace.records.config.YamlReader;
import dev.millrace.records.config.YamlWriter;
import dev.millrace.storage.LocalFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/**
 * The content of a journal or a resume file.
 *
 * @param tasks the tasks that have succeeded, in the order of the plan
 * @param diff the changes to the diff file that this run makes
 * @param lastStep the option, such as {@code after_select}, that is still to modify the source
 * @param committed whether the output is known to have committed
 */
record RunRecord(RunInfo info, List<TaskResult> tasks, Data diff, Optional<String> lastStep, boolean committed) {
    private static final int VERSION = 2;

    /** Reads a file, unless it is missing or empty. */
    static Optional<RunRecord> read(Path file, UnaryOperator<RunRecord> fromVersion1) throws IOException {
        if (Files.notExists(file) || Files.size(file) == 0) {
            return Optional.empty();
        }
        Data stored = Data.of(YamlReader.readState(file).plain());
        long version = stored.number("version");
        if (version < 1 || version > VERSION) {
            throw new IOException(file
                    + " is not from this release of Millrace; use the release that wrote it, or name another file");
        }
        RunRecord run = new RunRecord(
                RunInfo.of(stored),
                stored.list("tasks").stream().map(TaskResult::of).toList(),
                stored.data("diff"),
                stored.findText("last_step"),
                stored.text("committed").equals("true"));
        return Optional.of(version == 1 ? fromVersion1.apply(run) : run);
    }

    /** Replaces the file atomically and durably. */
    void write(Path file) throws IOException {
        Data fields = info.toData()
                .with("diff", diff)
                .with("last_step", lastStep.orElse(null))
                .with("committed", committed);
        String text = "version: " + VERSION + "\n" + YamlWriter.write(new TreeMap<>(fields.values()));
        LocalFiles.createFolder(LocalFiles.parent(file));
        LocalFiles.replace(file, out -> {
            out.write((text + (tasks.isEmpty() ? "tasks: []\n" : "tasks:\n")).getBytes(UTF_8));
            for (TaskResult task : tasks) {
                out.write(("- " + YamlWriter.writeLine(task.toData().values()) + "\n").getBytes(UTF_8));
            }
        });
    }

    RunRecord afterCommit(Data outputDiff) {
        return new RunRecord(info, tasks, diff.with(LoadConfig.OUT.key(), outputDiff), lastStep, true);
    }

    RunRecord afterLastStep(Data inputDiff) {
        return new RunRecord(info, tasks, diff.with(LoadConfig.IN.key(), inputDiff), Optional.empty(), committed);
    }

    List<Data> outputReports() {
        return tasks.stream().map(TaskResult::output).toList();
    }

    Counts counts() {
        return tasks.stream().map(TaskResult::counts).reduce(Counts.NONE, Counts::plus);
    }
}
