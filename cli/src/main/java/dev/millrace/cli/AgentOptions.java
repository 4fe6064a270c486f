package dev.millrace.cli;

import dev.millrace.agent.config.ConfigLoader;
import dev.millrace.agent.config.Topology;
import dev.millrace.agent.state.StateFolder;
import dev.millrace.api.config.Catalog;
import dev.millrace.api.config.Problems;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say which agent is meant. */
final class AgentOptions {
    @Option(
            names = {"-n", "--name", "-name"},
            required = true,
            paramLabel = "NAME",
            description = "The agent's name in the config.")
    String name = "";

    @Option(
            names = {"-f", "--conf-file", "-conf-file"},
            required = true,
            arity = "1..*",
            paramLabel = "FILE",
            description = "The config. Of several files, later keys win.")
    List<Path> files = new ArrayList<>();

    @Option(
            names = {"--state-dir", "-state-dir"},
            paramLabel = "DIR",
            description = "The agent's state. By default STATE_DIRECTORY, else a folder under ~/.millrace.")
    @Nullable
    Path state;

    Path stateFolder() {
        return (state != null ? state : StateFolder.defaultPath(name, files.get(0), System.getenv()))
                .toAbsolutePath()
                .normalize();
    }

    Path existingStateFolder() throws IOException {
        if (!Files.isDirectory(stateFolder())) {
            throw new IOException("there is no state in " + stateFolder()
                    + "; give the same -f, -n and --state-dir as to the agent, as the same user");
        }
        return stateFolder();
    }

    /** Checks the config and prints its problems. Empty if one is an error. */
    Optional<Topology> load(Catalog catalog) {
        Problems problems = new Problems();
        Optional<Topology> topology = ConfigLoader.load(files, name, catalog, problems);
        problems.all().forEach(System.err::println);
        return topology;
    }
}
