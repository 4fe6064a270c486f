package dev.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.config.Node;
import dev.millrace.api.config.Secrets;
import dev.millrace.api.load.GuessResult;
import dev.millrace.records.config.YamlReader;
import dev.millrace.records.config.YamlWriter;
import dev.millrace.storage.LocalFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Completes a partial config, the seed, from a sample of its input. */
@Command(
        name = "guess",
        description =
                "Works out the decoders, the parser and the columns of a seed's input, or with -f the records file for an agent's events.")
final class GuessCommand implements Callable<Integer> {
    @Mixin
    LoaderOptions options = new LoaderOptions();

    @Mixin
    Sampling sampling = new Sampling();

    @Parameters(arity = "0..1", paramLabel = "SEED", description = "A config with at least the input's type and place.")
    Path seed = Path.of("seed.yml");

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FILE",
            description = "Write the config here.")
    Optional<Path> output = Optional.empty();

    @Option(
            names = {"-g", "--guess"},
            split = ",",
            paramLabel = "NAME",
            description = "csv_all_strings makes every column a string.")
    List<String> guessers = new ArrayList<>();

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (sampling.isWanted()) {
            return new AgentGuess(sampling, output).run();
        }
        Node.Mapping given = YamlReader.read(seed);
        GuessResult guess = options.seed(given).guess(guessers);
        Node.Mapping config = given.withDefaults(Node.of(Map.of("in", guess.options()), given.origin()));
        String whole = YamlWriter.write(config);
        String shown = YamlWriter.write(Secrets.mask(config));
        if (output.isPresent()) {
            if (whole.equals(shown)) {
                Files.writeString(output.get(), whole);
            } else {
                LocalFiles.replace(output.get(), out -> out.write(whole.getBytes(UTF_8)));
            }
            options.note(shown.stripTrailing());
        } else {
            System.out.print(shown);
        }
        guess.notes().forEach(note -> options.report("note: " + note));
        options.note(output.map(file -> "Wrote " + file + ". Next: millrace preview " + file)
                .orElse("To save this" + (whole.equals(shown) ? "" : " with its secrets") + ", add -o config.yml"));
        return 0;
    }
}
