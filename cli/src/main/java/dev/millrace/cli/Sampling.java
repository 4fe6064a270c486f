package dev.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.agent.config.Topology;
import dev.millrace.agent.inspect.DryRunContext;
import dev.millrace.api.Batch;
import dev.millrace.api.BatchBuilder;
import dev.millrace.records.text.TextInput;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of the commands that look at an agent's events without running it. */
final class Sampling {
    @Mixin
    AgentOptions agent = new AgentOptions();

    @Option(names = "--source", paramLabel = "NAME", description = "Only this source of the agent.")
    @Nullable
    String source;

    @Option(
            names = "--lines",
            paramLabel = "FILE",
            description = "Take the events from this file instead of from the source.")
    @Nullable
    Path lines;

    boolean isWanted() {
        return !agent.files.isEmpty();
    }

    /** Returns the chosen sources. If the config has none, the readers of its channels on a server count as sources. */
    List<Topology.SourceNode> sources(Topology topology) throws IOException {
        for (Topology candidate : List.of(topology, topology.expanded())) {
            List<Topology.SourceNode> sources = candidate.sources().stream()
                    .filter(node -> source == null || node.name().equals(source))
                    .toList();
            if (!sources.isEmpty()) {
                return sources;
            }
        }
        throw new IOException("the agent has no such source");
    }

    /** Returns up to that many events, after the source's interceptors. */
    List<Batch> take(Topology.SourceNode node, int wanted, DryRunContext dryRun)
            throws IOException, InterruptedException {
        List<Batch> intercepted = new ArrayList<>();
        for (Batch batch : lines == null ? dryRun.sample(node, wanted) : List.of(read(lines, wanted))) {
            intercepted.add(node.intercept(batch, dryRun));
        }
        return intercepted;
    }

    private static Batch read(Path file, int wanted) throws IOException {
        BatchBuilder events = new BatchBuilder();
        try (BufferedReader in =
                new BufferedReader(new InputStreamReader(TextInput.open(Files.newInputStream(file), UTF_8), UTF_8))) {
            in.lines().limit(wanted).forEach(events::add);
        }
        return events.build(System.currentTimeMillis());
    }
}
