package dev.millrace.agent;

import static java.util.Objects.requireNonNull;

import dev.millrace.agent.config.Topology;
import dev.millrace.agent.flow.Environment;
import dev.millrace.agent.flow.OpenChannel;
import dev.millrace.agent.flow.SinkRunner;
import dev.millrace.agent.flow.SourceRunner;
import dev.millrace.agent.group.Arbiter;
import dev.millrace.agent.group.SinkGroup;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The running part of an agent that a reload keeps or replaces as a whole.
 *
 * @param plan as the config has it
 * @param running with its relays expanded
 */
record Flow(Topology plan, Topology running, List<SourceRunner> sources, List<SinkRunner> sinks) {
    /** Makes its workers, without starting them. Its channels are open. */
    static Flow assemble(Topology plan, Environment environment, ChannelSet channels)
            throws IOException, InterruptedException {
        Topology running = plan.expanded();
        List<SourceRunner> sources = new ArrayList<>();
        for (Topology.SourceNode node : running.sources()) {
            SourceRunner source = new SourceRunner(environment, node, channels.configured());
            source.adoptChannels(channels.all().stream().map(OpenChannel::queue).toList());
            sources.add(source);
        }
        Map<SinkGroup, Arbiter> arbiters = new HashMap<>();
        List<SinkRunner> sinks = new ArrayList<>();
        for (Topology.SinkNode node : running.sinks()) {
            Arbiter arbiter = arbiters.computeIfAbsent(node.group(), group -> group.open(environment.scheduler()));
            sinks.add(new SinkRunner(
                    environment, node, requireNonNull(channels.configured().get(node.channel())), arbiter));
        }
        return new Flow(plan, running, sources, sinks);
    }

    List<String> channelNames() {
        return running.channels().stream().map(Topology.ChannelNode::name).toList();
    }

    static Stream<String> ids(Topology topology) {
        return Stream.of(
                        topology.sources().stream().map(node -> Environment.id("source", node.name())),
                        topology.channels().stream().map(node -> Environment.id("channel", node.name())),
                        topology.sinks().stream().map(node -> Environment.id("sink", node.name())))
                .flatMap(Function.identity());
    }
}
