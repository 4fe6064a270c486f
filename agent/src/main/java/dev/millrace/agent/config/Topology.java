package dev.millrace.agent.config;

import dev.millrace.agent.group.SinkGroup;
import dev.millrace.agent.selector.Routing;
import dev.millrace.api.Interceptor;
import dev.millrace.api.channel.Channel;
import dev.millrace.api.sink.Sink;
import dev.millrace.api.source.Source;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * An agent's components and their wiring, checked and ready to start. Each has a digest of its settings.
 */
public record Topology(String agent, List<SourceNode> sources, List<ChannelNode> channels, List<SinkNode> sinks) {
    /** A source with all that lies between it and its channels. */
    public record SourceNode(
            String name, String type, String digest, Source source, List<Interceptor> interceptors, Routing routing) {}

    /** A channel. */
    public record ChannelNode(String name, String type, String digest, Channel channel) {}

    /** A sink, the channel that it drains, and its turns at that. */
    public record SinkNode(String name, String type, String digest, Sink sink, String channel, SinkGroup group) {
        /** What its progress is stored under. A sink of another type could not read that progress. */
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

    public List<SourceNode> sourcesOf(String channel) {
        return sources.stream()
                .filter(source -> source.routing().reaches(channel))
                .toList();
    }

    public List<SinkNode> sinksOf(String channel) {
        return sinks.stream().filter(sink -> sink.channel().equals(channel)).toList();
    }

    /** As it runs: with the parts that carry events to and from each channel that is on a server. */
    public Topology expanded() {
        return Relays.expand(this);
    }

    /** The parts that share no source, channel or sink group, and so can be stopped one without another. */
    public List<Topology> flows() {
        List<Set<String>> linked = new ArrayList<>();
        channels.forEach(channel -> link(linked, Stream.of(channel.name())));
        sources.forEach(
                source -> link(linked, source.routing().routes().stream().map(Routing.Route::channel)));
        sinks.stream()
                .filter(sink -> !sink.group().equals(SinkGroup.NONE))
                .collect(Collectors.groupingBy(SinkNode::group))
                .values()
                .forEach(group -> link(linked, group.stream().map(SinkNode::channel)));
        return channels.stream()
                .map(channel -> linked.stream()
                        .filter(names -> names.contains(channel.name()))
                        .findFirst()
                        .orElseThrow())
                .distinct()
                .map(names -> new Topology(
                        agent,
                        sources.stream()
                                .filter(source -> names.stream().anyMatch(source.routing()::reaches))
                                .toList(),
                        channels.stream()
                                .filter(channel -> names.contains(channel.name()))
                                .toList(),
                        sinks.stream()
                                .filter(sink -> names.contains(sink.channel()))
                                .toList()))
                .toList();
    }

    private static void link(List<Set<String>> linked, Stream<String> channels) {
        Set<String> joined = channels.collect(Collectors.toCollection(HashSet::new));
        List<Set<String>> touched = linked.stream()
                .filter(names -> !Collections.disjoint(names, joined))
                .toList();
        linked.removeAll(touched);
        touched.forEach(joined::addAll);
        linked.add(joined);
    }

    /** Equal for two topologies exactly if their components have the same names and settings. */
    public Set<String> fingerprint() {
        return Stream.of(
                        sources.stream().map(node -> "source " + node.name() + node.digest()),
                        channels.stream().map(node -> "channel " + node.name() + node.digest()),
                        sinks.stream().map(node -> "sink " + node.name() + node.digest()))
                .flatMap(Function.identity())
                .collect(Collectors.toSet());
    }

    /** One channel with its neighbours, as in {@code r1 (taildir) -> c1 (memory) -> k1 (hdfs)}. */
    public String draw(ChannelNode channel) {
        return list(sourcesOf(channel.name()).stream().map(source -> source.name() + " (" + source.type() + ")"))
                + " -> " + channel.name() + " (" + channel.type() + ") -> "
                + list(sinksOf(channel.name()).stream().map(sink -> sink.name() + " (" + sink.type() + ")"));
    }

    private static String list(Stream<String> names) {
        return names.reduce((some, next) -> some + ", " + next).orElse("nothing");
    }
}
