package dev.millrace.agent.config;

import dev.millrace.agent.selector.Routing;
import java.util.ArrayList;
import java.util.List;

/** Turns each channel that keeps its events on a server into the flows that carry them there and back. */
public final class Relays {
    private Relays() {}

    /** Returns the name of the sink that carries a channel's events to its server. */
    public static String writerOf(String channel) {
        return channel + " writer";
    }

    /** Returns the name of the source that fetches a channel's events from its server. */
    public static String readerOf(String channel) {
        return channel + " reader";
    }

    /** The added components have a space in their names, so they cannot clash with a name in the config. */
    static Topology expand(Topology plain) {
        List<Topology.SourceNode> sources = new ArrayList<>(plain.sources());
        List<Topology.ChannelNode> channels = new ArrayList<>(plain.channels());
        List<Topology.SinkNode> sinks = new ArrayList<>(plain.sinks());
        for (Topology.ChannelNode node : plain.channels()) {
            node.channel().relay().ifPresent(relay -> {
                String name = node.name();
                String outbox = name + " outbox";
                if (sources.stream().anyMatch(source -> source.routing().reaches(name))) {
                    sources.replaceAll(source -> new Topology.SourceNode(
                            source.name(),
                            source.type(),
                            source.digest(),
                            source.source(),
                            source.interceptors(),
                            source.routing().withChannelsRenamed(channel -> channel.equals(name) ? outbox : channel)));
                    channels.add(new Topology.ChannelNode(outbox, node.type(), node.digest(), relay.outbox()));
                    sinks.add(
                            new Topology.SinkNode(writerOf(name), node.type(), node.digest(), relay.writer(), outbox));
                }
                if (sinks.stream().anyMatch(sink -> sink.channel().equals(name))) {
                    sources.add(new Topology.SourceNode(
                            readerOf(name), node.type(), node.digest(), relay.reader(), List.of(), Routing.to(name)));
                } else {
                    channels.remove(node);
                }
            });
        }
        return new Topology(plain.agent(), sources, channels, sinks);
    }
}
