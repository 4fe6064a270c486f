package dev.millrace.agent;

import static java.util.Objects.requireNonNull;

import dev.millrace.agent.config.Topology;
import dev.millrace.agent.flow.Environment;
import dev.millrace.agent.flow.OpenChannel;
import dev.millrace.agent.flow.SinkRunner;
import dev.millrace.agent.flow.SourceRunner;
import dev.millrace.agent.group.Arbiter;
import dev.millrace.agent.group.SinkGroup;
import dev.millrace.agent.takeover.Takeovers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * The running part of an agent that a reload keeps or replaces as a whole.
 *
 * @param plan the flow's components as the config has them
 */
record Flow(Topology plan, List<SourceRunner> sources, List<SinkRunner> sinks) {
    /** Creates a flow's runners without starting them. Its channels must be open. */
    static Flow assemble(Topology plan, Environment environment, ChannelSet channels)
            throws IOException, InterruptedException {
        Topology running = plan.expanded();
        Flow flow = new Flow(plan, new ArrayList<>(), new ArrayList<>());
        Function<String, OpenChannel> channel =
                name -> requireNonNull(channels.configured().get(name));
        Takeovers takeovers = new Takeovers(
                running,
                channel.andThen(OpenChannel::queue),
                environment.state().agentId(),
                environment.scheduler());
        Map<SinkGroup, Arbiter> arbiters = new HashMap<>();
        for (Topology.SinkNode node : running.sinks()) {
            Arbiter arbiter = arbiters.computeIfAbsent(node.group(), group -> group.open(environment.scheduler()));
            flow.sinks.add(
                    new SinkRunner(environment, running, node, channel.apply(node.channel()), arbiter, takeovers));
        }
        for (Topology.SourceNode node : running.sources()) {
            flow.sources.add(new SourceRunner(
                    environment, node, channels.configured(), channels.all(), takeovers.handover(node)));
        }
        return flow;
    }
}
