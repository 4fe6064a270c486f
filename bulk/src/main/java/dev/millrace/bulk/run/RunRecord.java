package dev.millrace.bulk.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.config.ValueType;
import dev.millrace.api.internal.Version1Output;
import dev.millrace.api.load.Data;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.LogicalType;
import dev.millrace.api.page.Schema;
import dev.millrace.records.config.YamlReader;
import dev.millrace.records.config.YamlWriter;
import dev.millrace.storage.LocalFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What a resume file or a journal holds. It has no part of the config, which may have passwords.
 *
 * @param owner is in the names of what the run has staged; empty if version 1 gives no sign of it
 * @param config a digest of the config
 * @param input a digest of its input and filters
 * @param destination as the output names it
 * @param started names the run's reject file
 * @param lastStep the option that changes the source after the commit
 * @param committed whether the output is known to have committed
 */
record RunRecord(
        int version,
        Optional<String> owner,
        String config,
        String input,
        String destination,
        String started,
        Schema schema,
        List<TaskResult> tasks,
        Data diff,
        Optional<String> lastStep,
        boolean committed) {
    static final int VERSION = 2;
    static final DateTimeFormatter STAMP =
            DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss-SSS").withZone(ZoneOffset.UTC);

    /** Version 1 has no field for the owner, but the name of each staged file or table holds it. */
    private static final Pattern OWNER_IN_NAME = Pattern.compile("(?:^millrace_|/\\.millrace-)([0-9a-f]+)[-_][^/]*$");

    /** Empty if the file is missing or empty. */
    static Optional<RunRecord> read(Path file) throws IOException {
        if (Files.notExists(file) || Files.size(file) == 0) {
            return Optional.empty();
        }
        Data stored = Data.of(YamlReader.read(file).plain());
        long version = stored.number("version");
        if (version < 1 || version > VERSION) {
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
        List<TaskResult> tasks =
                stored.list("tasks").stream().map(TaskResult::of).toList();
        return Optional.of(new RunRecord(
                (int) version,
                stored.has("owner") ? Optional.of(stored.text("owner")) : ownerInNames(tasks),
                stored.text("config"),
                stored.text("input"),
                stored.text("destination"),
                stored.text("started"),
                schema,
                tasks,
                stored.data("diff"),
                Optional.of(stored.text("last_step")).filter(any -> stored.has("last_step")),
                stored.text("committed").equals("true")));
    }

    private static Optional<String> ownerInNames(List<TaskResult> tasks) {
        return tasks.stream()
                .flatMap(task -> Stream.of(task.output().text("staged"), task.rejects()))
                .flatMap(name -> OWNER_IN_NAME.matcher(name).results())
                .map(match -> match.group(1))
                .findFirst();
    }

    RunRecord asCommitted(Data outputDiff) {
        return new RunRecord(
                version,
                owner,
                config,
                input,
                destination,
                started,
                schema,
                tasks,
                diff.plus(new Data(Map.of("out", outputDiff.values()))),
                lastStep,
                true);
    }

    /** The input has been told of the commit, and has given the rest of its diff. */
    RunRecord afterLastStep(Data inputDiff) {
        return new RunRecord(
                version,
                owner,
                config,
                input,
                destination,
                started,
                schema,
                tasks,
                diff.plus(new Data(Map.of("in", inputDiff.values()))),
                Optional.empty(),
                committed);
    }

    Outcome outcome(List<String> outputFiles, Optional<Path> rejectFile, boolean finishedEarlierCommit) {
        return new Outcome(
                counts(),
                tasks.stream().map(TaskResult::task).toList(),
                destination,
                outputFiles,
                rejectFile,
                finishedEarlierCommit);
    }

    void write(Path file) throws IOException {
        List<?> columns = schema.fields().stream().map(RunRecord::plain).toList();
        Map<String, Object> fields = new TreeMap<>(Map.of(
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
                diff.values(),
                "committed",
                committed));
        owner.ifPresent(name -> fields.put("owner", name));
        lastStep.ifPresent(name -> fields.put("last_step", name));
        String text = "version: " + version + "\n" + YamlWriter.write(fields);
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
        if (version > 1 || tasks.isEmpty()) {
            return tasks.stream().map(TaskResult::output).toList();
        }
        Data start = new Data(Map.of(
                Version1Output.VERSION_1_START,
                STAMP.parse(started, Instant::from).toEpochMilli()));
        return tasks.stream().map(task -> task.output().plus(start)).toList();
    }

    Counts counts() {
        return tasks.stream().map(TaskResult::counts).reduce(Counts.NONE, Counts::plus);
    }
}
