package dev.millrace.cli;

import dev.millrace.agent.config.ConfigLoader;
import dev.millrace.agent.config.Topology;
import dev.millrace.agent.inspect.DryRunContext;
import dev.millrace.api.Numbers;
import dev.millrace.api.config.Node;
import dev.millrace.api.config.Origin;
import dev.millrace.api.config.Problems;
import dev.millrace.api.config.Registry;
import dev.millrace.api.config.Settings;
import dev.millrace.api.load.GuessResult;
import dev.millrace.records.config.YamlWriter;
import dev.millrace.records.guess.EventGuess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** Writes the records file for an agent's events, from a sample of them. */
record AgentGuess(Sampling sampling, Optional<Path> output) {
    private static final int EVENTS = 20_000;

    int run() throws IOException, InterruptedException {
        Problems problems = new Problems();
        Optional<Topology> topology =
                ConfigLoader.loadWithoutSinks(sampling.agent.files(), sampling.agent.name(), Registry.load(), problems);
        problems.all().forEach(System.err::println);
        if (topology.isEmpty()) {
            return 1;
        }
        List<String> bodies = bodies(topology.get());
        GuessResult guess = EventGuess.of(
                Settings.tree(Node.of(Map.of(), Origin.GENERATED), Registry.load(), System.err::println), bodies);
        String yaml = YamlWriter.write(guess.options());
        if (output.isPresent()) {
            Files.writeString(output.get(), yaml);
        }
        (output.isPresent() ? System.err : System.out).print(yaml);
        guess.notes().forEach(note -> System.err.println("note: " + note));
        System.err.println("Guessed from " + Numbers.count(bodies.size(), "event") + "."
                + output.map(file -> " Wrote " + file + ". Next: millrace preview -f " + sampling.agent.files.get(0))
                        .orElse(""));
        return 0;
    }

    private List<String> bodies(Topology topology) throws IOException, InterruptedException {
        List<Topology.SourceNode> sources = sampling.sources(topology);
        if (sources.size() > 1) {
            throw new IOException("the agent has several sources; pick one with --source");
        }
        List<String> bodies = sampling.take(sources.get(0), EVENTS, new DryRunContext()).stream()
                .flatMap(batch -> IntStream.range(0, batch.size()).mapToObj(batch::text))
                .map(body -> body.replaceFirst("^\ufeff", "").replaceFirst("\r$", ""))
                .filter(body -> !body.isBlank())
                .toList();
        if (bodies.isEmpty()) {
            throw new IOException("source " + sources.get(0).name()
                    + " has no events now; send some, or give some with --lines FILE");
        }
        return bodies;
    }
}
