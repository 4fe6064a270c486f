package dev.millrace.databases;

import dev.millrace.api.config.Registry;
import dev.millrace.api.config.Settings;
import dev.millrace.bulk.LoadConfig;
import dev.millrace.bulk.run.Coordinator;
import dev.millrace.bulk.run.Meter;
import dev.millrace.bulk.run.RunFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.io.TempDir;

/** The base of tests that run loads between CSV texts and a database. */
abstract class JdbcLoads {
    @TempDir
    Path folder;

    void run(String in, String out, boolean isIncremental) throws IOException {
        Path config = Files.writeString(folder.resolve("config.yml"), "in: {" + in + "}\nout: {" + out + "}\n");
        new Coordinator(
                        new RunFiles(
                                config,
                                Optional.of(folder.resolve("diff.yml")).filter(any -> isIncremental),
                                Optional.empty(),
                                Optional.empty(),
                                folder),
                        node -> new LoadConfig(Settings.tree(node, Registry.load(), warning -> {})),
                        new Meter(),
                        note -> {})
                .run();
    }

    /** Loads each text as a file of its own, named in_00 and so on. */
    void write(JdbcDatabase db, String options, String columns, String... texts) throws IOException {
        Path files = Files.createTempDirectory(folder, "in");
        for (int i = 0; i < texts.length; i++) {
            Files.writeString(files.resolve("in_%02d".formatted(i)), texts[i] + "\n");
        }
        run(
                "type: file, path_prefix: " + files + "/, parser: {type: csv, newline: LF, columns: [" + columns + "]}",
                db.options() + ", " + options,
                false);
    }

    /** Returns the rows that a run reads, as JSON. It keeps a diff if the options are incremental. */
    List<String> read(JdbcDatabase db, String options) throws IOException {
        Path part = folder.resolve("part.json");
        Files.deleteIfExists(part);
        run(
                db.options() + ", " + options,
                "type: file, path_prefix: " + folder
                        + "/part, sequence_format: ., file_ext: json, formatter: {type: jsonl}",
                options.contains("incremental: true"));
        return Files.exists(part)
                ? Files.readAllLines(part).stream()
                        .map(line -> line.replace("\"", ""))
                        .toList()
                : List.of();
    }
}
