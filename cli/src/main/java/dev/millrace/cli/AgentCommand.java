package dev.millrace.cli;

import dev.millrace.agent.Agent;
import dev.millrace.agent.config.Topology;
import dev.millrace.api.Failures;
import dev.millrace.api.config.Catalog;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Runs an agent until the process is told to stop. */
@Command(
        name = "agent",
        aliases = "node",
        description = "Runs the flows of a Flume config.",
        sortOptions = false,
        footer = {
            "%nThe launcher also takes, in any position:",
            "  -c, --conf DIR        flume-env.sh, log4j2.xml and Hadoop's XML files",
            "  -C, --classpath PATH  More class path",
            "  --plugins-path A:B    Folders of plugins, in place of plugins.d",
            "  -d, --dryrun          Print the java command and stop",
            "  -D..., -X...          Options for the JVM"
        })
final class AgentCommand implements Callable<Integer> {
    @Mixin
    AgentOptions options = new AgentOptions();

    @Option(
            names = {"--no-reload-conf", "-no-reload-conf"},
            description = "Accepted; the config is read once.")
    boolean noReload;

    @Option(
            names = {"-i", "--poll-interval", "-poll-interval"},
            paramLabel = "SECONDS",
            description = "Accepted; the config is read once.")
    int pollInterval;

    @Override
    public Integer call() throws IOException, InterruptedException {
        Catalog catalog = Catalog.load();
        Optional<Topology> topology = options.load(catalog);
        if (topology.isEmpty()) {
            return 1;
        }
        Logger log = LoggerFactory.getLogger(AgentCommand.class);
        Lifetime lifetime = new Lifetime(log);
        int status = 1;
        try {
            try (Agent agent = Agent.start(topology.get(), catalog, options.stateFolder())) {
                describe(topology.get(), log);
                lifetime.awaitStop();
                log.info("Stopping");
            }
            log.info("Stopped");
            status = lifetime.hasCrashed() ? 1 : 0;
        } catch (IOException e) {
            System.err.println("millrace: " + Failures.describe(e));
        } finally {
            lifetime.end(status);
        }
        return status;
    }

    private static void describe(Topology topology, Logger log) {
        for (Topology.ChannelNode channel : topology.channels()) {
            Stream<String> sources = topology.sources().stream()
                    .filter(source -> source.routing().reaches(channel.name()))
                    .map(source -> source.name() + " (" + source.type() + ")");
            Stream<String> sinks = topology.sinks().stream()
                    .filter(sink -> sink.channel().equals(channel.name()))
                    .map(sink -> sink.name() + " (" + sink.type() + ")");
            log.info("Flow: {} -> {} ({}) -> {}", list(sources), channel.name(), channel.type(), list(sinks));
        }
    }

    private static String list(Stream<String> names) {
        return names.reduce((some, next) -> some + ", " + next).orElse("nothing");
    }
}
