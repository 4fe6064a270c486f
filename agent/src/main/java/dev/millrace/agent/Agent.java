package dev.millrace.agent;

import com.codahale.metrics.MetricRegistry;
import dev.millrace.agent.config.Topology;
import dev.millrace.agent.flow.Environment;
import dev.millrace.agent.flow.LeftoverFinisher;
import dev.millrace.agent.flow.OpenChannel;
import dev.millrace.agent.flow.Resender;
import dev.millrace.agent.flow.Signal;
import dev.millrace.agent.flow.SinkRunner;
import dev.millrace.agent.flow.SourceRunner;
import dev.millrace.agent.flow.Worker;
import dev.millrace.agent.state.StateFolder;
import dev.millrace.api.Deadline;
import dev.millrace.api.channel.EventQueue;
import dev.millrace.api.config.Catalog;
import dev.millrace.api.sink.Finisher;
import dev.millrace.api.sink.Progress;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running agent. */
public final class Agent implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(Agent.class);

    // The steps of a stop, each counted from its beginning. The whole must fit into 20 seconds.
    private static final Duration INTAKE_STOPPED = Duration.ofSeconds(5);
    private static final Duration DRAINED = Duration.ofSeconds(10);
    private static final Duration SINKS_FINISHED = Duration.ofSeconds(13);
    private static final Duration SOURCES_RELEASED = Duration.ofSeconds(18);

    private final Environment environment;
    private final ChannelSet channels = new ChannelSet();
    private final List<SourceRunner> sources = new ArrayList<>();
    private final List<SinkRunner> sinks = new ArrayList<>();
    private final List<Worker> chores = new ArrayList<>();
    private final Signal stopping = new Signal();

    private Agent(Environment environment) {
        this.environment = environment;
    }

    /** Opens the state and the channels, and starts the flows. If it fails, nothing has been started. */
    public static Agent start(Topology topology, Catalog catalog, Path stateFolder)
            throws IOException, InterruptedException {
        Agent agent = new Agent(new Environment(
                StateFolder.open(stateFolder), new MetricRegistry(), Clock.system(ZoneId.systemDefault())));
        try {
            agent.assemble(topology, catalog);
        } catch (IOException | RuntimeException e) {
            try (StateFolder state = agent.environment.state();
                    ChannelSet opened = agent.channels) {
                throw e;
            }
        }
        Stream.of(agent.chores, agent.sinks, agent.sources)
                .flatMap(List::stream)
                .forEach(Worker::start);
        LOG.info("Agent {} has started; its state is in {}", topology.agent(), stateFolder);
        return agent;
    }

    private void assemble(Topology topology, Catalog catalog) throws IOException, InterruptedException {
        channels.open(topology, catalog, environment);
        List<EventQueue> queues =
                channels.all().stream().map(OpenChannel::queue).toList();
        for (Topology.SourceNode node : topology.sources()) {
            SourceRunner source = new SourceRunner(environment, node, channels.configured());
            source.adoptChannels(queues);
            sources.add(source);
        }
        chores.add(new Resender(environment, topology, channels.configured(), stopping));
        for (OpenChannel channel : channels.all()) {
            Map<String, Progress> leftovers = new HashMap<>(channel.queue().progress());
            for (Topology.SinkNode node : topology.sinks()) {
                if (channel.equals(channels.configured().get(node.channel()))) {
                    sinks.add(new SinkRunner(environment, node, channel));
                    leftovers.remove(node.key());
                }
            }
            leftovers.forEach((sink, progress) -> catalog.find(Finisher.class, progress.format())
                    .flatMap(catalog::withDefaults)
                    .ifPresent(finisher ->
                            chores.add(new LeftoverFinisher(channel.queue(), sink, progress, finisher, stopping))));
        }
    }

    public MetricRegistry metrics() {
        return environment.metrics();
    }

    /** Stops the intake, drains what the sinks can take, and saves the rest. It ends in time whatever hangs. */
    @Override
    public void close() throws IOException {
        Deadline intakeStopped = Deadline.in(INTAKE_STOPPED);
        Deadline drained = Deadline.in(DRAINED);
        Deadline sinksFinished = Deadline.in(SINKS_FINISHED);
        Deadline sourcesReleased = Deadline.in(SOURCES_RELEASED);
        stopping.raise();
        try (StateFolder state = environment.state()) {
            try (channels) {
                sources.forEach(SourceRunner::stopIntake);
                for (SourceRunner source : sources) {
                    source.awaitIntakeStopped(intakeStopped);
                }
                sinks.forEach(sink -> sink.drain(drained));
                joinAll(sinks, sinksFinished);
                joinAll(chores, sinksFinished);
            } finally {
                sources.forEach(SourceRunner::release);
                joinAll(sources, sourcesReleased);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static void joinAll(List<? extends Worker> workers, Deadline deadline) throws InterruptedException {
        for (Worker worker : workers) {
            if (!worker.join(deadline)) {
                LOG.warn("Stopping without waiting longer for {}; the next start recovers its work", worker);
            }
        }
    }
}
