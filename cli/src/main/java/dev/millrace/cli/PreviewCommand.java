package dev.millrace.cli;

import dev.millrace.agent.config.Topology;
import dev.millrace.api.config.Registry;
import dev.millrace.bulk.Preview;
import dev.millrace.records.Table;
import dev.millrace.records.config.YamlReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Shows the first rows of a load. */
@Command(
        name = "preview",
        description =
                "Shows the first rows of a load, or with -f what becomes of an agent's events. It writes nothing.")
final class PreviewCommand implements Callable<Integer> {
    @Mixin
    LoaderOptions options = new LoaderOptions();

    @Mixin
    Sampling sampling = new Sampling();

    @Parameters(arity = "0..1", paramLabel = "CONFIG", description = "A .yml or .yml.liquid file.")
    Path config = Path.of("config.yml");

    @Option(
            names = {"-G", "--vertical"},
            description = "One line for each value.")
    boolean vertical;

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (sampling.isWanted()) {
            Optional<Topology> topology = sampling.agent.load(Registry.load());
            if (topology.isPresent()) {
                new AgentPreview(topology.get(), sampling).print();
            }
            return topology.isPresent() ? 0 : 1;
        }
        Preview preview = Preview.of(options.config(YamlReader.read(config)));
        Table table = new Table(preview.schema(), preview.rows());
        System.out.print(vertical ? table.vertical() : table.horizontal());
        preview.bad()
                .forEach(row ->
                        options.report((row.skippable() ? "A run would reject " : "A run would stop at ") + row));
        return preview.failsTheRun() ? 1 : 0;
    }
}
