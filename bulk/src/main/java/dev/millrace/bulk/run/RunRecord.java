package dev.millrace.bulk.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.config.ValueType;
import dev.millrace.bulk.Data;
import dev.millrace.records.ColumnType;
import dev.millrace.records.Field;
import dev.millrace.records.LogicalType;
import dev.millrace.records.Schema;
import dev.millrace.records.config.YamlReader;
import dev.millrace.records.config.YamlWriter;
import dev.millrace.storage.LocalFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What a resume file or a journal holds. It has no part of the config, which may have passwords.
 *
 * @param config a digest of the config
 * @param input a digest of its input's part
 * @param destination as the output names it
 * @param started names the run's reject file
 */
record RunRecord(
        String config,
        String input,
        String destination,
        String started,
        Schema schema,
        List<TaskResult> tasks,
        Data diff) {
    private static final int VERSION = 1;

    /** Empty if the file is missing or empty. */
    static Optional<RunRecord> read(Path file) throws IOException {
        if (Files.notExists(file) || Files.size(file) == 0) {
            return Optional.empty();
        }
        Data stored = Data.of(YamlReader.read(file).plain());
        if (stored.number("version") != VERSION) {
            throw new IOException(file
                    + " is not from this release of Millrace; use the release that wrote it, or name another file");
        }
        Schema schema = new Schema(stored.list("columns").stream()
                .map(column -> new Field(
                                column.text("name"),
                                ValueType.oneOf(ColumnType.class).parser().apply(column.text("type")))
                        .withLogicalType(
                                column.has("logical_type") ? LogicalType.parse(column.text("logical_type")) : null))
                .toList());
        return Optional.of(new RunRecord(
                stored.text("config"),
                stored.text("input"),
                stored.text("destination"),
                stored.text("started"),
                schema,
                stored.list("tasks").stream().map(TaskResult::of).toList(),
                stored.data("diff")));
    }

    void write(Path file) throws IOException {
        List<?> columns = schema.fields().stream().map(RunRecord::plain).toList();
        String text = "version: " + VERSION + "\n"
                + YamlWriter.write(new TreeMap<>(Map.of(
                        "config",
                        config,
                        "input",
                        input,
                        "destination",
                        destination,
                        "started",
                        started,
                        "columns",
                        columns,
                        "tasks",
                        tasks.stream().map(TaskResult::plain).toList(),
                        "diff",
                        diff.values())));
        LocalFiles.createFolder(LocalFiles.parent(file));
        LocalFiles.replace(file, out -> out.write(text.getBytes(UTF_8)));
    }

    private static Map<String, String> plain(Field field) {
        Map<String, String> column =
                new TreeMap<>(Map.of("name", field.name(), "type", field.type().toString()));
        if (field.logicalType() != null) {
            column.put("logical_type", field.logicalType().toString());
        }
        return column;
    }

    List<Data> outputReports() {
        return tasks.stream().map(TaskResult::output).toList();
    }

    Counts counts() {
        return tasks.stream().map(TaskResult::counts).reduce(Counts.NONE, Counts::plus);
    }
}
