package dev.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.agent.config.ComponentId;
import dev.millrace.agent.config.ConfigLoader;
import dev.millrace.agent.config.Topology;
import dev.millrace.agent.inspect.Guarantee;
import dev.millrace.agent.state.StateFolder;
import dev.millrace.api.Failures;
import dev.millrace.api.config.Problems;
import dev.millrace.api.config.Registry;
import dev.millrace.api.config.Secrets;
import dev.millrace.api.sink.Sink;
import dev.millrace.api.takeover.RecordScope;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Explains a config without starting it. */
@Command(name = "check", description = "Shows a config's errors, its flows and what each promises. It starts nothing.")
final class CheckCommand implements Callable<Integer> {
    private static final Pattern KEY_AND_VALUE = Pattern.compile("\\s*([^=:\\s]+)[=:\\s]*(.*?)\\s*");

    @Mixin
    AgentOptions options = new AgentOptions();

    @Option(names = "--connect", description = "Also try the brokers, the paths and the permissions.")
    boolean connect;

    private int errors;

    @Override
    public Integer call() throws IOException {
        Registry registry = Registry.load();
        for (String name : options.names()) {
            Problems problems = new Problems();
            Optional<Topology> topology = ConfigLoader.load(options.files(), name, registry, problems);
            for (Problems.Problem problem : problems.all()) {
                errors += problem.isError() ? 1 : 0;
                System.out.println(
                        problem + lineOf(problem).map(line -> "\n    " + line).orElse(""));
            }
            if (topology.isPresent()) {
                explain(topology.get(), options.stateFolder(name));
            }
        }
        System.out.println(errors == 0 ? "No errors" : errors + (errors == 1 ? " error" : " errors"));
        return errors == 0 ? 0 : 1;
    }

    /** Quotes a problem's line. The value is shown only if the message shows it, since a misspelt key may hold a password. */
    private static Optional<String> lineOf(Problems.Problem problem) throws IOException {
        int number = problem.origin().line();
        if (number < 1) {
            return Optional.empty();
        }
        return new String(Files.readAllBytes(Path.of(problem.origin().file())), UTF_8)
                .lines()
                .skip(number - 1L)
                .findFirst()
                .map(KEY_AND_VALUE::matcher)
                .filter(Matcher::matches)
                .map(line -> number + " | " + line.group(1) + " = "
                        + (problem.message().contains("= " + line.group(2)) ? line.group(2) : "..."));
    }

    private void explain(Topology topology, Path state) {
        System.out.println("Agent " + topology.agent());
        Map<String, Sink.Degradation> degraded = connect ? probeAll(topology.expanded()) : Map.of();
        for (Topology.ChannelNode channel : topology.channels()) {
            System.out.println("  " + topology.draw(channel));
            for (Guarantee guarantee : Guarantee.through(channel, topology, degraded)) {
                guarantee.lines().forEach(line -> System.out.println("    " + line));
            }
            describeFlumeBacklog(channel, state);
            for (Topology.SinkNode sink : topology.sinksOf(channel.name())) {
                sink.sink()
                        .advice()
                        .forEach(advice -> System.out.println("    advice for " + sink.name() + ": " + advice));
            }
        }
        for (Topology.SourceNode source : topology.sources()) {
            source.routing()
                    .warning()
                    .ifPresent(warning -> System.out.println("  " + source.id() + ": warning: " + warning));
        }
    }

    private void describeFlumeBacklog(Topology.ChannelNode node, Path state) {
        try {
            Path folder = node.channel().folder(StateFolder.channelFolder(state, node.name()));
            node.channel()
                    .describeFlumeBacklog(folder)
                    .forEach(line -> System.out.println("    " + node.name() + ": " + line));
        } catch (AccessDeniedException e) {
            // The agent may well run as another user.
            System.out.println("    " + node.name() + ": warning: this user cannot look for a backlog of Flume: "
                    + Failures.describe(e));
        } catch (IOException e) {
            errors++;
            System.out.println("    " + node.name() + ": error: " + Failures.describe(e));
        }
    }

    /** Tries every component, and returns the sinks that cannot keep their commit records. */
    private Map<String, Sink.Degradation> probeAll(Topology running) {
        running.sources().forEach(node -> probe(node.id(), node.source()::probe));
        running.channels().forEach(node -> probe(node.id(), node.channel()::probe));
        Map<String, Sink.Degradation> degraded = new HashMap<>();
        for (Topology.SinkNode node : running.sinks()) {
            Sink sink = node.sink();
            RecordScope scope = Guarantee.scope(running, node);
            if (probe(node.id(), sink::probe) && sink.recordLocation(scope).isPresent()) {
                probe(
                        node.id(),
                        () -> sink.probeRecords(scope).map(found -> {
                            degraded.put(node.name(), found);
                            return "warning: " + Secrets.redact(found.reason());
                        }));
            }
        }
        return degraded;
    }

    private interface Trial {
        Optional<String> run() throws IOException;
    }

    /** Prints what a trial finds, and returns whether it succeeded. */
    private boolean probe(ComponentId id, Trial trial) {
        try {
            trial.run().ifPresent(found -> System.out.println("  " + id + ": " + found));
            return true;
        } catch (IOException | RuntimeException e) {
            errors++;
            System.out.println("  " + id + ": error: " + Failures.describe(e));
            return false;
        }
    }
}
