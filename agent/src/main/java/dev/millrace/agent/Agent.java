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
import dev.millrace.agent.state.WaitingLetters;
import dev.millrace.api.Deadline;
import dev.millrace.api.Failures;
import dev.millrace.api.MemoryBudget;
import dev.millrace.api.Scheduler;
import dev.millrace.api.channel.SinkProgress;
import dev.millrace.api.config.Registry;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running agent. One thread at a time may reload or close it. The package description has the protocol. */
public final class Agent implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(Agent.class);

    // The deadlines of a stop's phases, each counted from the beginning of the stop, which must end within 20 seconds.
    private static final Duration INTAKE_STOPPED = Duration.ofSeconds(5);
    private static final Duration DRAINED = Duration.ofSeconds(10);
    private static final Duration SINKS_FINISHED = Duration.ofSeconds(13);
    private static final Duration SOURCES_RELEASED = Duration.ofSeconds(18);

    private final Environment environment;
    private final Registry registry;
    private final ChannelSet channels;
    private final WaitingLetters waitingLetters;
    private final List<Flow> flows = new ArrayList<>();

    /** Runners that belong to no flow. They may use any channel, so every reload replaces them. */
    private final List<Runner> background = new ArrayList<>();

    /** Runners that were told to stop and did not end in time. Their replacements wait for them. */
    private final List<Runner> stragglers = new ArrayList<>();

    private Signal backgroundStopping;
    private volatile Topology running;
    private volatile Optional<RefusedReload> refusedReload = Optional.empty();

    private Agent(String name, Environment environment, Registry registry) {
        this.environment = environment;
        this.registry = registry;
        channels = new ChannelSet(environment, registry);
        waitingLetters = new WaitingLetters(environment.state().path());
        backgroundStopping = new Signal(environment.scheduler());
        running = Topology.join(name, List.of());
    }

    /** Starts an agent on the clocks and threads of the operating system. */
    public static Agent start(Topology topology, Registry registry, Path stateFolder)
            throws IOException, InterruptedException {
        return start(topology, registry, stateFolder, Scheduler.system());
    }

    /** Opens the state folder and the channels, and starts the flows. If it fails, nothing has been started. */
    public static Agent start(Topology topology, Registry registry, Path stateFolder, Scheduler scheduler)
            throws IOException, InterruptedException {
        StateFolder state = StateFolder.open(stateFolder, scheduler.random());
        Agent agent = new Agent(topology.agent(), new Environment(state, scheduler), registry);
        try {
            agent.startFlows(topology.flows());
        } catch (IOException | RuntimeException e) {
            try (state) {
                throw e;
            }
        }
        LOG.info(
                "Agent {} has started; its id is {}, and its state is in {}",
                topology.agent(),
                state.agentId(),
                stateFolder);
        return agent;
    }

    /**
     * Changes to another config. Flows that are the same in both go on running.
     *
     * @param aboutToClose asked once the changed flows have stopped; if it is true, their successors are not started
     * @return the reason why the new flows could not start, if the old ones are running again instead
     * @throws IOException if neither could start
     */
    public Optional<String> reload(Topology next, BooleanSupplier aboutToClose)
            throws IOException, InterruptedException {
        Map<Map<ComponentId, String>, Topology> fresh = new LinkedHashMap<>();
        next.flows().forEach(plan -> fresh.put(plan.fingerprint(), plan));
        List<Flow> stale = flows.stream()
                .filter(flow -> fresh.remove(flow.plan().fingerprint()) == null)
                .toList();
        int unchanged = flows.size() - stale.size();
        if (!stale.isEmpty() || !fresh.isEmpty()) {
            stopFlows(stale);
            if (aboutToClose.getAsBoolean()) {
                return Optional.empty(); // Starting and stopping once more would take too long.
            }
            try {
                startFlows(List.copyOf(fresh.values()));
            } catch (IOException e) {
                startFlows(stale.stream().map(Flow::plan).toList());
                refuseReload(Failures.describe(e));
                return refusedReload.map(RefusedReload::reason);
            }
        }
        refusedReload = Optional.empty();
        LOG.info("Reloaded: {} flows unchanged, {} stopped, {} started", unchanged, stale.size(), fresh.size());
        return Optional.empty();
    }

    /** Records why a new config is not used. The monitors show it until a reload succeeds. */
    public void refuseReload(String reason) {
        refusedReload =
                Optional.of(new RefusedReload(environment.scheduler().clock().instant(), reason));
    }

    /** Returns the last reload if it was refused. Any thread may ask. */
    public Optional<RefusedReload> refusedReload() {
        return refusedReload;
    }

    /** Adds flows to those that run. If it fails, none has been added. */
    private void startFlows(List<Topology> plans) throws IOException, InterruptedException {
        Topology kept = expand(flows.stream().map(Flow::plan).toList());
        Topology added = expand(plans);
        Topology all = Topology.join(running.agent(), List.of(kept, added));
        MemoryBudget memory = environment.memory();
        memory.divideAmong(
                all.sources().size(), all.channels().size(), all.sinks().size());
        added.nodes().forEach(node -> environment.telemetry().remove(node.id()));
        List<Flow> fresh = new ArrayList<>();
        try {
            channels.open(all);
            for (Topology plan : plans) {
                fresh.add(Flow.assemble(plan, environment, channels));
            }
            environment.state().setLostChannels(Set.of());
        } catch (IOException | RuntimeException e) {
            try (Closeable undo = () -> channels.close(added)) {
                throw e;
            }
        }
        running = all;
        backgroundStopping = new Signal(environment.scheduler());
        background.add(new Resender(environment, all, channels.configured(), backgroundStopping));
        channels.all().forEach(this::finishLeftovers);
        stragglers.removeIf(Runner::hasEnded);
        background.forEach(runner -> runner.startAfter(stragglers));
        for (Flow flow : fresh) {
            flow.sinks().forEach(sink -> sink.startAfter(stragglers));
            flow.sources().forEach(source -> source.startAfter(stragglers));
        }
        flows.addAll(fresh);
        plans.forEach(plan -> plan.channels().forEach(channel -> LOG.info("Flow: {}", plan.draw(channel))));
    }

    private Topology expand(List<Topology> plans) {
        return Topology.join(running.agent(), plans).expanded();
    }

    /** Adds a background runner for each stored progress whose sink no longer drains the channel. */
    private void finishLeftovers(OpenChannel channel) {
        SinkProgress stored = channel.queue().progress();
        Set<String> leftovers = new TreeSet<>(stored.all().keySet());
        leftovers.addAll(stored.prepared().keySet());
        if (channels.configured().containsValue(channel)) {
            running.sinksOf(channel.name()).forEach(sink -> leftovers.remove(sink.key()));
        }
        leftovers.forEach(sink -> background.add(new LeftoverFinisher(channel, sink, registry, backgroundStopping)));
    }

    /** Returns the components that run now. Any thread may ask. */
    public Topology topology() {
        return running;
    }

    public WaitingLetters waitingLetters() {
        return waitingLetters;
    }

    public Environment environment() {
        return environment;
    }

    @Override
    public void close() throws IOException {
        try (StateFolder state = environment.state()) {
            stopFlows(List.copyOf(flows));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Stops the intake, lets the sinks drain what they can, and saves the rest. It ends in time even if a runner hangs. */
    private void stopFlows(List<Flow> stopping) throws IOException, InterruptedException {
        Scheduler scheduler = environment.scheduler();
        Deadline intakeStopped = scheduler.deadline(INTAKE_STOPPED);
        Deadline drained = scheduler.deadline(DRAINED);
        Deadline sinksFinished = scheduler.deadline(SINKS_FINISHED);
        Deadline sourcesReleased = scheduler.deadline(SOURCES_RELEASED);
        List<SourceRunner> sources =
                stopping.stream().flatMap(flow -> flow.sources().stream()).toList();
        List<SinkRunner> sinks =
                stopping.stream().flatMap(flow -> flow.sinks().stream()).toList();
        Topology stopped = expand(stopping.stream().map(Flow::plan).toList());
        flows.removeAll(stopping);
        backgroundStopping.raise();
        try (Closeable closing = () -> channels.close(stopped)) {
            sources.forEach(SourceRunner::stopIntake);
            for (SourceRunner source : sources) {
                source.awaitIntakeStopped(intakeStopped);
            }
            sinks.forEach(sink -> sink.drain(drained));
            joinAll(sinks, sinksFinished);
            joinAll(background, sinksFinished);
            background.clear();
        } finally {
            sources.forEach(SourceRunner::release);
            joinAll(sources, sourcesReleased);
        }
    }

    private void joinAll(List<? extends Runner> runners, Deadline deadline) throws InterruptedException {
        for (Runner runner : runners) {
            if (!runner.join(deadline)) {
                LOG.warn("Stopping without waiting longer for {}; the next start recovers its work", runner);
                stragglers.add(runner);
            }
        }
    }
}
