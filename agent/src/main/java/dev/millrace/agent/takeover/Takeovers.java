package dev.millrace.agent.takeover;

import static java.util.Objects.requireNonNull;

import dev.millrace.agent.config.Topology;
import dev.millrace.agent.selector.Routing;
import dev.millrace.api.Scheduler;
import dev.millrace.api.channel.EventQueue;
import dev.millrace.api.takeover.RecordScope;
import dev.millrace.api.takeover.SharedSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;

/** Wires the shared sources of one flow to its sinks. Create all gates first, and then the handovers. */
public final class Takeovers {
    private final Map<String, SharedStreams> channels = new HashMap<>();
    private final Map<String, List<String>> locations = new HashMap<>();

    public Takeovers(Topology flow, Function<String, EventQueue> queues, String agentId, Scheduler scheduler) {
        for (Topology.ChannelNode node : flow.channels()) {
            String channel = node.name();
            Map<String, SharedSource> sources = new HashMap<>();
            boolean isOnly = true;
            for (Topology.SourceNode source : sharedSources(flow, channel)) {
                sources.put(source.name(), source.source().shared().orElseThrow());
                isOnly &= deciding(source).size() == 1;
            }
            channels.put(
                    channel, new SharedStreams(channel, isOnly, queues.apply(channel), sources, agentId, scheduler));
            locations.put(channel, new ArrayList<>());
        }
    }

    /** The scope of a sink's commit records. */
    public static RecordScope scope(Topology flow, Topology.SinkNode sink, String agentId, String owner) {
        Optional<String> group = sharedSources(flow, sink.channel()).stream()
                .map(source -> source.source().shared().orElseThrow().group())
                .sorted()
                .findFirst();
        return new RecordScope(agentId, owner, sink.channel(), group);
    }

    /** An optional channel has no shared source, since no agent reads anything again for it. */
    public static List<Topology.SourceNode> sharedSources(Topology flow, String channel) {
        return flow.sourcesOf(channel).stream()
                .filter(source ->
                        source.source().shared().isPresent() && deciding(source).contains(channel))
                .toList();
    }

    private static List<String> deciding(Topology.SourceNode source) {
        return source.routing().routes().stream()
                .filter(route -> !route.optional())
                .map(Routing.Route::channel)
                .toList();
    }

    public SinkGate gate(Topology.SinkNode sink, RecordScope scope) {
        Optional<String> location = sink.sink().recordLocation(scope);
        location.ifPresent(requireNonNull(locations.get(sink.channel()))::add);
        return new SinkGate(requireNonNull(channels.get(sink.channel())), sink.name(), location.isPresent());
    }

    public Optional<SourceHandover> handover(Topology.SourceNode source) {
        List<SharedStreams> fed = new ArrayList<>();
        Map<String, List<String>> own = new TreeMap<>();
        for (String channel : deciding(source)) {
            fed.add(requireNonNull(channels.get(channel)));
            own.put(
                    channel,
                    requireNonNull(locations.get(channel)).stream().distinct().toList());
        }
        return source.source().shared().filter(any -> !fed.isEmpty()).map(any -> new SourceHandover(source, fed, own));
    }
}
