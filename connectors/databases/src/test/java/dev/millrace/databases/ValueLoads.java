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
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Runs loads out of one database, and keeps their warnings. Settings are the inside of a YAML mapping. */
record ValueLoads(Database.Fresh db, Path folder, List<String> warnings) {
    ValueLoads(Database.Fresh db, Path folder) {
        this(db, folder, new ArrayList<>());
    }

    void run(String in, String filters, String out) throws IOException {
        Path config = Files.writeString(
                folder.resolve("config.yml"), "in: {" + in + "}\nfilters: [" + filters + "]\nout: {" + out + "}\n");
        Optional<Path> diff = Optional.of(folder.resolve("diff.yml")).filter(any -> in.contains("incremental"));
        new Coordinator(
                        new RunFiles(config, diff, Optional.empty(), Optional.empty(), folder),
                        node -> new LoadConfig(
                                Settings.tree(node, Registry.load(), warning -> warnings.add(warning.toString()))),
                        new Meter(),
                        note -> {})
                .run();
    }

    void copy(String in, Database.Fresh to, String out) throws IOException {
        run(db.options() + ", " + in, "", to.options() + ", " + out);
    }

    Path file(String in, String filters, String formatter) throws IOException {
        Path part = folder.resolve("p000.00.out");
        Files.deleteIfExists(part);
        run(
                db.options() + ", " + in,
                filters,
                "type: file, path_prefix: " + folder + "/p, file_ext: out, formatter: {" + formatter + "}");
        return part;
    }

    List<String> lines(String in, String filters, String formatter) throws IOException {
        Path part = file(in, filters, formatter);
        return Files.exists(part) ? Files.readAllLines(part) : List.of();
    }

    /** Each row as its values with bars between them, and times in UTC. */
    List<String> rows(String in) throws IOException {
        return lines(
                in,
                "",
                "type: csv, header_line: false, delimiter: '|', quote_policy: NONE, default_timestamp_format: '%F %T'");
    }
}
