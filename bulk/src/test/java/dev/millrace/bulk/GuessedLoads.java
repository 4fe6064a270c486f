package dev.millrace.bulk;

import dev.millrace.api.config.Node;
import dev.millrace.api.config.Settings;
import dev.millrace.api.load.GuessResult;
import dev.millrace.records.config.YamlReader;
import dev.millrace.records.config.YamlWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;

/** The base of tests that guess a config from the files in the folder {@code in}, and run it. */
abstract class GuessedLoads extends Loads {
    void put(String name, byte[] content) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        Files.write(folder.resolve(name), content);
    }

    /** Returns the config that is guessed for an input with these further options. */
    String guess(String more) throws IOException {
        return guessFor("type: file, path_prefix: " + folder + "/in/" + more);
    }

    String guessFor(String input) throws IOException {
        put(
                "seed.yml",
                "in: {" + input + "}\n"
                        + out(folder + "/out/p")
                                .replace("newline: LF", "newline: LF, default_timestamp_format: '%F %T'"));
        Node.Mapping seed = YamlReader.read(folder.resolve("seed.yml"));
        GuessResult guess = new LoadConfig(Settings.tree(seed, registry, warning -> notes.add(warning.toString())))
                .guess(List.of());
        notes.addAll(guess.notes());
        return YamlWriter.write(seed.withDefaults(Node.of(Map.of("in", guess.options()), seed.origin())));
    }

    List<String> load(String config) throws IOException {
        run(config, "");
        return output().finishedLines();
    }
}
