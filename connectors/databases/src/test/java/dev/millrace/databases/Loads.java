package dev.millrace.databases;

import dev.millrace.api.config.Registry;
import dev.millrace.api.config.Settings;
import dev.millrace.bulk.LoadConfig;
import dev.millrace.bulk.run.Coordinator;
import dev.millrace.bulk.run.Meter;
import dev.millrace.bulk.run.RunFiles;
import dev.millrace.testkit.Database;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Runs loads of CSV files, with the columns id and v, into a database. */
record Loads(Database.Fresh db, Path folder) {
    /** Writes the files in_0000, in_0001 and so on. */
    Loads files(String... texts) throws IOException {
        for (int i = 0; i < texts.length; i++) {
            Files.writeString(folder.resolve("in_%04d".formatted(i)), texts[i]);
        }
        return this;
    }

    void run(String options) throws IOException {
        run("v", options, Optional.empty());
    }

    void run(String secondColumn, String options, Optional<Path> resume) throws IOException {
        coordinator(secondColumn, options, resume).run();
    }

    Coordinator coordinator(String secondColumn, String options, Optional<Path> resume) throws IOException {
        Path config = Files.writeString(
                folder.resolve("config.yml"),
                "in: {type: file, path_prefix: " + folder
                        + "/in_, parser: {type: csv, newline: LF, columns: [{name: id, type: long}, {name: "
                        + secondColumn + ", type: string}]}}\nout: {" + db.options() + ", " + options + "}\n");
        return new Coordinator(
                new RunFiles(config, Optional.empty(), Optional.empty(), resume, folder),
                node -> new LoadConfig(Settings.tree(node, Registry.load(), warning -> {})),
                new Meter(),
                note -> {});
    }
}
