package dev.millrace.agent.config;

import dev.millrace.agent.group.SinkGroup;
import dev.millrace.agent.interceptor.UuidInterceptor;
import dev.millrace.agent.selector.Routing;
import dev.millrace.api.Batch;
import dev.millrace.api.ComponentKind;
import dev.millrace.api.Context;
import dev.millrace.api.Interceptor;
import dev.millrace.api.channel.Channel;
import dev.millrace.api.sink.Sink;
import dev.millrace.api.source.Source;
import java.io.IOException;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An agent's components and their wiring, checked and ready to start. */
public record Topology(String agent, List<SourceNode> sources, List<ChannelNode> channels, List<SinkNode> sinks) {
    /** A component of any kind. */
    public interface Node {
        ComponentId id();

        String type();

        /** A hash of the component's settings, by which a reload tells whether they have changed. */
        String digest();

        /** The names of the channels that the component feeds, drains or is. */
        List<String> channels();
    }

    /** A source with the interceptors and the selector between it and its channels. */
    public record SourceNode(
            String name, String type, String digest, Source source, List<Interceptor> interceptors, Routing routing)
            implements Node {
        @Override
        public ComponentId id() {
            return new ComponentId(ComponentKind.SOURCE, name);
        }

        @Override
        public List<String> channels() {
            return routing.routes().stream().map(Routing.Route::channel).toList();
        }

        /**
         * Whether a stream must be stored before its first event is put, because ids are made from its name. A shared source
         * has stored its streams on its server by then.
         */
        public boolean storesStreamsFirst() {
            return source.shared().isEmpty() && interceptors.stream().anyMatch(UuidInterceptor.class::isInstance);
        }

        /** Passes a batch through the interceptors. Thread-safe, since dead letters are resent on another thread. */
        public Batch intercept(Batch batch, Context context) throws IOException {
            Batch kept = batch;
            for (Interceptor interceptor : interceptors) {
                synchronized (interceptor) {
                    kept = kept.size() == 0 ? kept : interceptor.intercept(kept, context);
                }
            }
            return kept;
        }
    }

    /** A channel. */
    public record ChannelNode(String name, String type, String digest, Channel channel) implements Node {
        @Override
        public ComponentId id() {
            return new ComponentId(ComponentKind.CHANNEL, name);
        }

        @Override
        public List<String> channels() {
            return List.of(name);
        }
    }

    /**
     * A sink, the channel that it drains, and its group.
     *
     * @param groupName the group's name in the config, or the empty text
     */
    public record SinkNode(
            String name, String type, String digest, Sink sink, String channel, SinkGroup group, String groupName)
            implements Node {
        /** A sink that is in no group. */
        public SinkNode(String name, String type, String digest, Sink sink, String channel) {
            this(name, type, digest, sink, channel, SinkGroup.NONE, "");
        }

        @Override
        public ComponentId id() {
            return new ComponentId(ComponentKind.SINK, name);
        }

        @Override
        public List<String> channels() {
            return List.of(channel);
        }

        /** The key of the sink's progress in its channel. It includes the type, since another type could not read it. */
        public String key() {
            return name + " " + type;
        }
    }

    public static Topology join(String agent, List<Topology> parts) {
        return new Topology(
                agent,
                parts.stream().flatMap(part -> part.sources.stream()).toList(),
                parts.stream().flatMap(part -> part.channels.stream()).toList(),
                parts.stream().flatMap(part -> part.sinks.stream()).toList());
    }

    /** Returns the sources, then the channels, then the sinks. */
    public Stream<Node> nodes() {
        return Stream.of(sources, channels, sinks).flatMap(List::stream);
    }

    public List<SourceNode> sourcesOf(String channel) {
        return on(Set.of(channel), sources);
    }

    public List<SinkNode> sinksOf(String channel) {
        return on(Set.of(channel), sinks);
    }

    private static <N extends Node> List<N> on(Set<String> channels, List<N> nodes) {
        return nodes.stream()
                .filter(node -> !Collections.disjoint(channels, node.channels()))
                .toList();
    }

    /** Returns the topology as it runs, with the components that carry events to and from channels on a server. */
    public Topology expanded() {
        return Relays.expand(this);
    }

    /** Splits the topology into parts that share no source, channel or sink group, and so can be stopped separately. */
    public List<Topology> flows() {
        Map<String, Set<String>> flowOf = new HashMap<>();
        nodes().forEach(node -> link(flowOf, node.channels()));
        sinks.stream()
                .filter(sink -> !sink.group().equals(SinkGroup.NONE))
                .collect(Collectors.groupingBy(SinkNode::group))
                .forEach((group, members) ->
                        link(flowOf, members.stream().map(SinkNode::channel).toList()));
        return channels.stream()
                .map(channel -> flowOf.get(channel.name()))
                .distinct()
                .map(flow -> new Topology(agent, on(flow, sources), on(flow, channels), on(flow, sinks)))
                .toList();
    }

    /** Merges the flows of some channels, in a map from each channel to all channels of its flow. */
    private static void link(Map<String, Set<String>> flowOf, List<String> channels) {
        Set<String> merged = new HashSet<>();
        channels.forEach(channel -> merged.addAll(flowOf.getOrDefault(channel, Set.of(channel))));
        merged.forEach(channel -> flowOf.put(channel, merged));
    }

    /** Two topologies have equal fingerprints exactly if their components have the same names and settings. */
    public Map<ComponentId, String> fingerprint() {
        return nodes().collect(Collectors.toMap(Node::id, Node::digest));
    }

    /** Describes a channel with its neighbours, as in {@code r1 (taildir) -> c1 (memory) -> k1 (hdfs)}. */
    public String draw(ChannelNode channel) {
        return list(sourcesOf(channel.name())) + " -> " + list(List.of(channel)) + " -> "
                + list(sinksOf(channel.name()));
    }

    private static String list(List<? extends Node> nodes) {
        return nodes.stream()
                .map(node -> node.id().name() + " (" + node.type() + ")")
                .reduce((some, next) -> some + ", " + next)
                .orElse("nothing");
    }
}
