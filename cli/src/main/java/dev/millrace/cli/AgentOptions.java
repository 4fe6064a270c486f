package dev.millrace.cli;

import dev.millrace.agent.config.ConfigLoader;
import dev.millrace.agent.config.Topology;
import dev.millrace.agent.monitor.ControlSocket;
import dev.millrace.agent.state.StateFolder;
import dev.millrace.api.config.Problems;
import dev.millrace.api.config.Registry;
import dev.millrace.storage.LocalFiles;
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
            paramLabel = "NAME",
            description = "The agent's name, if the config has several.")
    @Nullable
    String name;

    @Option(
            names = {"-f", "--conf-file", "-conf-file"},
            arity = "1..*",
            paramLabel = "FILE",
            description = "The agent's config. Of several files, later keys win.")
    List<Path> files = new ArrayList<>();

    @Option(
            names = {"--state-dir", "-state-dir"},
            paramLabel = "DIR",
            description = "The agent's state. By default STATE_DIRECTORY, else a folder under ~/.millrace.")
    @Nullable
    Path state;

    List<Path> files() throws IOException {
        if (files.isEmpty()) {
            throw new IOException("name the agent's config with --conf-file FILE");
        }
        return files;
    }

    /** Returns the name that was given, or else those of all agents in the config. */
    List<String> names() throws IOException {
        List<String> all = name != null ? List.of(name) : ConfigLoader.agents(files());
        return all.isEmpty() ? List.of("") : all;
    }

    String name() throws IOException {
        List<String> names = names();
        if (names.size() > 1) {
            throw new IOException("the config has the agents " + String.join(", ", names) + "; pick one with --name");
        }
        name = names.get(0);
        return name;
    }

    Path stateFolder() throws IOException {
        return stateFolder(state != null ? "" : name());
    }

    Path stateFolder(String agent) throws IOException {
        return (state != null ? state : StateFolder.defaultPath(agent, files().get(0)))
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

    /** Returns the state folder that the options name, or without options that of the only agent that is running. */
    Path runningStateFolder() throws IOException {
        if (state != null || !files.isEmpty()) {
            return existingStateFolder();
        }
        List<Path> running = new ArrayList<>();
        for (Path home : List.of(Path.of(System.getProperty("user.home"), ".millrace"), Path.of("/var/lib/millrace"))) {
            (Files.isReadable(home) ? LocalFiles.list(home) : List.<Path>of())
                    .stream().filter(ControlSocket::answers).forEach(running::add);
        }
        if (running.size() != 1) {
            throw new IOException(
                    (running.isEmpty() ? "no agent of this user seems to run" : "several agents run: " + running)
                            + "; name one with --conf-file or --state-dir");
        }
        return running.get(0);
    }

    /** Checks the config and prints its problems. The result is empty if one of them is an error. */
    Optional<Topology> load(Registry registry) throws IOException {
        Problems problems = new Problems();
        Optional<Topology> topology = ConfigLoader.load(files(), name(), registry, problems);
        problems.all().forEach(System.err::println);
        return topology;
    }
}
