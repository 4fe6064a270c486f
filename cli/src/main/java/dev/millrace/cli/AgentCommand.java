package dev.millrace.cli;

import dev.millrace.agent.Agent;
import dev.millrace.agent.config.ConfigLoader;
import dev.millrace.agent.config.Topology;
import dev.millrace.agent.monitor.ControlSocket;
import dev.millrace.agent.monitor.HttpMonitor;
import dev.millrace.agent.monitor.Jmx;
import dev.millrace.agent.monitor.ReloadResult;
import dev.millrace.api.Failures;
import dev.millrace.api.config.Problems;
import dev.millrace.api.config.Registry;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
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
            "  -c, --conf DIR          flume-env.sh, log4j2.xml and Hadoop's XML files",
            "  -C, --classpath PATH    More class path",
            "      --plugins-path A:B  Folders of plugins, in place of plugins.d",
            "  -d, --dryrun            Print the java command and stop",
            "  -D..., -X...            Options for the JVM"
        })
final class AgentCommand implements Callable<Integer> {
    private static final String FLUMES_PORT = "41414";

    @Mixin
    AgentOptions options = new AgentOptions();

    @Option(
            names = {"--monitor", "-monitor"},
            paramLabel = "[HOST:]PORT",
            description = "Serve the metrics and the live page, on loopback unless a host is given.")
    @Nullable
    String monitor;

    @Option(
            names = {"--no-reload-conf", "-no-reload-conf"},
            description = "Reload the config only on SIGHUP or millrace reload.")
    boolean noReload;

    @Option(
            names = {"-i", "--poll-interval", "-poll-interval"},
            paramLabel = "SECONDS",
            description = "How often to look whether the config has changed. By default 30.")
    int pollInterval = 30;

    @Override
    public Integer call() throws IOException, InterruptedException {
        Registry registry = Registry.load();
        List<Path> files = options.files();
        String name = options.name();
        ConfigWatch watch = new ConfigWatch(() -> ConfigLoader.filesRead(files, name, registry));
        Optional<Topology> topology = options.load(registry);
        if (topology.isEmpty()) {
            return 1;
        }
        Logging.awaitSetUp();
        Logger log = LoggerFactory.getLogger(AgentCommand.class);
        Optional<InetSocketAddress> address = monitorAddress(log);
        Lifetime lifetime = new Lifetime(log);
        int status = 1;
        try {
            try (HttpMonitor http = address.isPresent() ? new HttpMonitor(address.get()) : null;
                    Agent agent = Agent.start(topology.get(), registry, options.stateFolder());
                    ControlSocket control = new ControlSocket(agent, lifetime::reload)) {
                if (http != null) {
                    http.start(agent);
                }
                notifySystemd();
                serve(agent, registry, watch, lifetime, log);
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

    /** Java has no Unix datagram sockets, so systemd's own tool reports that the service is ready. */
    private static void notifySystemd() throws IOException, InterruptedException {
        if (System.getenv("NOTIFY_SOCKET") != null) {
            new ProcessBuilder("systemd-notify", "READY=1").inheritIO().start().waitFor();
        }
    }

    private void serve(Agent agent, Registry registry, ConfigWatch watch, Lifetime lifetime, Logger log)
            throws IOException, InterruptedException {
        Jmx jmx = new Jmx(agent);
        jmx.update();
        while (!lifetime.isStopping()) {
            boolean asked = lifetime.await(watch.nextPoll(Duration.ofSeconds(Math.max(1, pollInterval))));
            if (!lifetime.isStopping() && (asked || (!noReload && watch.hasSettledOnAChange()))) {
                List<CompletableFuture<ReloadResult>> requests = lifetime.takeReloadRequests();
                watch.accept();
                ReloadResult result = reload(agent, registry, lifetime, log);
                jmx.update();
                requests.forEach(request -> request.complete(result));
            }
        }
    }

    private ReloadResult reload(Agent agent, Registry registry, Lifetime lifetime, Logger log)
            throws IOException, InterruptedException {
        Problems problems = new Problems();
        Optional<Topology> next = ConfigLoader.load(options.files(), options.name(), registry, problems);
        problems.all().forEach(problem -> log.warn("{}", problem));
        if (next.isEmpty()) {
            agent.refuseReload(problems.all().stream()
                    .filter(Problems.Problem::isError)
                    .map(Object::toString)
                    .collect(Collectors.joining("\n")));
        }
        Optional<String> refusal =
                next.isPresent() ? agent.reload(next.get(), lifetime::isStopping) : Optional.of("it has errors");
        refusal.ifPresent(why -> log.error("The old flows go on, and the new config is not used: {}", why));
        return new ReloadResult(problems.all(), lifetime.isStopping() ? Optional.of("the agent is stopping") : refusal);
    }

    private Optional<InetSocketAddress> monitorAddress(Logger log) throws IOException {
        String type = System.getProperty("flume.monitoring.type", "");
        if (!type.matches("(?i)|http")) {
            log.warn("Millrace has no {} reporter; use --monitor, or JMX", type);
        }
        String text = monitor != null
                ? monitor
                : type.equalsIgnoreCase("http") ? System.getProperty("flume.monitoring.port", FLUMES_PORT) : "";
        if (text.isEmpty()) {
            return Optional.empty();
        }
        Matcher parts = Pattern.compile("(?:(.+):)?(\\d{1,5})").matcher(text);
        if (!parts.matches()) {
            throw new IOException("write --monitor PORT, or --monitor HOST:PORT");
        }
        InetAddress host = InetAddress.getByName(Objects.requireNonNullElse(parts.group(1), "127.0.0.1"));
        return Optional.of(new InetSocketAddress(host, Integer.parseInt(parts.group(2))));
    }
}
