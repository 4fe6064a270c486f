package dev.millrace.agent;

import dev.millrace.agent.config.ComponentId;
import dev.millrace.agent.config.Topology;
import dev.millrace.agent.flow.Environment;
import dev.millrace.agent.flow.LeftoverFinisher;
import dev.millrace.agent.flow.OpenChannel;
import dev.millrace.agent.flow.Resender;
import dev.millrace.agent.flow.Runner;
import dev.millrace.agent.flow.Signal;
import dev.millrace.agent.flow.SinkRunner;
import dev.millrace.agent.flow.SourceRunner;
import dev.millrace.agent.state.StateFolder;
import dev.millrace.api.Deadline;
import dev.millrace.api.Failures;
import dev.millrace.api.Scheduler;
import dev.millrace.api.config.Registry;
import dev.millrace.api.sink.Finisher;
import dev.millrace.api.sink.Progress;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running agent. One thread at a time may reload or close it. */
public final class Agent implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(Agent.class);

    // The steps of a stop, each counted from its beginning. The whole must fit into 20 seconds.
    private static final Duration INTAKE_STOPPED = Duration.ofSeconds(5);
    private static final Duration DRAINED = Duration.ofSeconds(10);
    private static final Duration SINKS_FINISHED = Duration.ofSeconds(13);
    private static final Duration SOURCES_RELEASED = Duration.ofSeconds(18);

    private final Environment environment;
    private final Scheduler scheduler;
    private final Registry registry;
    private final ChannelSet channels = new ChannelSet();
    private final List<Flow> flows = new ArrayList<>();
    /** They may use any channel, so every reload begins them anew. */
    private final List<Runner> chores = new ArrayList<>();
    /** Stopped workers that hang. Those that take their places wait for them. */
    private final List<Runner> stragglers = new ArrayList<>();

    private Signal choresStopping;
    private volatile Topology running;

    private Agent(String name, Environment environment, Registry registry) {
        this.environment = environment;
        scheduler = environment.scheduler();
        choresStopping = new Signal(scheduler);
        this.registry = registry;
        running = Topology.join(name, List.of());
    }

    /** Starts an agent on the clocks and threads of the operating system. */
    public static Agent start(Topology topology, Registry registry, Path stateFolder)
            throws IOException, InterruptedException {
        return start(topology, registry, stateFolder, Scheduler.SYSTEM);
    }

    /** Opens the state and the channels, and starts the flows. If it fails, nothing has been started. */
    public static Agent start(Topology topology, Registry registry, Path stateFolder, Scheduler scheduler)
            throws IOException, InterruptedException {
        Agent agent = new Agent(
                topology.agent(),
                new Environment(StateFolder.open(stateFolder, scheduler.random()), scheduler),
                registry);
        try {
            agent.begin(topology.flows());
        } catch (IOException | RuntimeException e) {
            try (StateFolder state = agent.environment.state()) {
                throw e;
            }
        }
        LOG.info("Agent {} has started; its state is in {}", topology.agent(), stateFolder);
        return agent;
    }

    /**
     * Changes to another config. Flows that are the same in both go on running.
     *
     * @return why the old flows are running again instead, if the new ones could not start
     * @throws IOException if neither could
     */
    public Optional<String> reload(Topology next, BooleanSupplier aboutToClose)
            throws IOException, InterruptedException {
        Set<Map<ComponentId, String>> wanted =
                next.flows().stream().map(Topology::fingerprint).collect(Collectors.toSet());
        List<Flow> stale = flows.stream()
                .filter(flow -> !wanted.remove(flow.plan().fingerprint()))
                .toList();
        List<Topology> fresh = next.flows().stream()
                .filter(flow -> wanted.contains(flow.fingerprint()))
                .toList();
        if (!stale.isEmpty() || !fresh.isEmpty()) {
            stop(stale);
            if (aboutToClose.getAsBoolean()) {
                return Optional.empty(); // Starting and stopping once more would take too long.
            }
            try {
                begin(fresh);
            } catch (IOException e) {
                begin(stale.stream().map(Flow::plan).toList());
                return Optional.of(Failures.describe(e));
            }
        }
        LOG.info(
                "Reloaded: {} flows unchanged, {} stopped, {} started",
                flows.size() - fresh.size(),
                stale.size(),
                fresh.size());
        return Optional.empty();
    }

    /** Adds flows to those that run. If it fails, none has been added. */
    private void begin(List<Topology> plans) throws IOException, InterruptedException {
        Topology added = Topology.join(running.agent(), plans).expanded();
        Topology all = Topology.join(
                running.agent(),
                Stream.concat(flows.stream().map(Flow::running), Stream.of(added))
                        .toList());
        environment
                .memory()
                .divideAmong(
                        all.sources().size(), all.channels().size(), all.sinks().size());
        added.nodes().forEach(node -> environment.telemetry().remove(node.id()));
        List<Flow> fresh = new ArrayList<>();
        try {
            channels.open(all, registry, environment);
            for (Topology plan : plans) {
                fresh.add(Flow.assemble(plan, environment, channels));
            }
        } catch (IOException | RuntimeException e) {
            try (Closeable undo = () -> channels.close(added.channelNames(), environment)) {
                throw e;
            }
        }
        running = all;
        choresStopping = new Signal(scheduler);
        chores.add(new Resender(environment, all, channels.configured(), choresStopping));
        channels.all().forEach(this::finishLeftovers);
        stragglers.removeIf(Runner::hasEnded);
        Stream.concat(
                        chores.stream(),
                        fresh.stream().flatMap(flow -> Stream.concat(flow.sinks().stream(), flow.sources().stream())))
                .forEach(worker -> worker.startAfter(stragglers));
        flows.addAll(fresh);
        plans.forEach(plan -> plan.channels().forEach(channel -> LOG.info("Flow: {}", plan.draw(channel))));
    }

    private void finishLeftovers(OpenChannel channel) {
        Map<String, Progress> leftovers =
                new HashMap<>(channel.queue().progress().all());
        if (channel.equals(channels.configured().get(channel.name()))) {
            running.sinksOf(channel.name()).forEach(sink -> leftovers.remove(sink.key()));
        }
        leftovers.forEach((sink, progress) -> registry.find(Finisher.class, progress.format())
                .flatMap(registry::withDefaults)
                .ifPresent(finisher ->
                        chores.add(new LeftoverFinisher(channel, sink, progress, finisher, choresStopping))));
    }

    /** The components that run now. Any thread may ask. */
    public Topology topology() {
        return running;
    }

    public Environment environment() {
        return environment;
    }

    @Override
    public void close() throws IOException {
        try (StateFolder state = environment.state()) {
            stop(List.copyOf(flows));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Stops the intake, drains what the sinks can take, and saves the rest. It ends in time whatever hangs. */
    private void stop(List<Flow> stopping) throws IOException, InterruptedException {
        Deadline intakeStopped = scheduler.deadline(INTAKE_STOPPED);
        Deadline drained = scheduler.deadline(DRAINED);
        Deadline sinksFinished = scheduler.deadline(SINKS_FINISHED);
        Deadline sourcesReleased = scheduler.deadline(SOURCES_RELEASED);
        List<SourceRunner> sources =
                stopping.stream().flatMap(flow -> flow.sources().stream()).toList();
        List<SinkRunner> sinks =
                stopping.stream().flatMap(flow -> flow.sinks().stream()).toList();
        flows.removeAll(stopping);
        choresStopping.raise();
        try (Closeable closing = () -> channels.close(
                stopping.stream()
                        .flatMap(flow -> flow.running().channelNames().stream())
                        .toList(),
                environment)) {
            sources.forEach(SourceRunner::stopIntake);
            for (SourceRunner source : sources) {
                source.awaitIntakeStopped(intakeStopped);
            }
            sinks.forEach(sink -> sink.drain(drained));
            joinAll(sinks, sinksFinished);
            joinAll(chores, sinksFinished);
            chores.clear();
        } finally {
            sources.forEach(SourceRunner::release);
            joinAll(sources, sourcesReleased);
        }
    }

    private void joinAll(List<? extends Runner> workers, Deadline deadline) throws InterruptedException {
        for (Runner worker : workers) {
            if (!worker.join(deadline)) {
                LOG.warn("Stopping without waiting longer for {}; the next start recovers its work", worker);
                stragglers.add(worker);
            }
        }
    }
}
