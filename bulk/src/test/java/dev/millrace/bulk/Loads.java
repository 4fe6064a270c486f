package dev.millrace.bulk;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Plugin;
import dev.millrace.api.config.Registry;
import dev.millrace.api.config.Settings;
import dev.millrace.bulk.run.Coordinator;
import dev.millrace.bulk.run.Counts;
import dev.millrace.bulk.run.Meter;
import dev.millrace.bulk.run.RunFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;

/** The base of tests that run whole loads in a folder. */
abstract class Loads {
    @TempDir
    Path folder;

    final List<String> notes = new ArrayList<>();

    Registry registry = Registry.load();

    /** Adds a component, which wins over a built-in one of its name. */
    void register(ComponentType<?> component) {
        Plugin plugin = () -> List.of(component);
        registry = new Registry(
                Stream.concat(Stream.of(plugin), registry.plugins().stream()).toList());
    }

    String in(String more) {
        return "in: {type: file, path_prefix: " + folder
                + "/in/, parser: {type: csv, newline: LF, columns: [{name: id, type: long}, {name: v, type: string}]"
                + more + "}}\n";
    }

    static String out(String prefix) {
        return "out: {type: file, path_prefix: '" + prefix
                + "', file_ext: csv, formatter: {type: csv, newline: LF, header_line: false}}\n";
    }

    String files() {
        return in("") + out(folder + "/out/p");
    }

    void put(String name, String text) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        Files.writeString(folder.resolve(name), text);
    }

    dev.millrace.testkit.Output output() throws IOException {
        return dev.millrace.testkit.Output.local(folder.resolve("out"));
    }

    /** The flags are {@code c} for a diff file and {@code r} for a resume file. */
    Coordinator coordinator(String config, String flags, Meter meter) throws IOException {
        put("config.yml", config);
        return coordinator(folder, "config.yml", "home", flags, meter);
    }

    /** A run of a config that is there already, with its files reached through that folder. */
    Coordinator coordinator(Path through, String config, String home, String flags, Meter meter) {
        RunFiles files = new RunFiles(
                through.resolve(config),
                Optional.of(through.resolve("diff.yml")).filter(any -> flags.contains("c")),
                Optional.empty(),
                Optional.of(through.resolve("resume.yml")).filter(any -> flags.contains("r")),
                folder.resolve(home));
        return new Coordinator(
                files,
                node -> new LoadConfig(Settings.tree(node, registry, warning -> notes.add(warning.toString()))
                        .withDefaults(Map.of("exec", Map.of("reject_dir", folder + "/rejects")))),
                meter,
                notes::add);
    }

    Counts run(String config, String flags) throws IOException {
        return coordinator(config, flags, new Meter()).run().counts();
    }
}
