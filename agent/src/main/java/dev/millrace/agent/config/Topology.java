package dev.millrace.agent.config;

import dev.millrace.agent.group.Turns;
import dev.millrace.agent.selector.Routing;
import dev.millrace.api.Interceptor;
import dev.millrace.api.channel.Channel;
import dev.millrace.api.sink.Sink;
import dev.millrace.api.source.Source;
import java.util.List;

/** An agent's components and their wiring, checked and ready to start. */
public record Topology(String agent, List<SourceNode> sources, List<ChannelNode> channels, List<SinkNode> sinks) {
    /** A source with all that lies between it and its channels. */
    public record SourceNode(
            String name, String type, Source source, List<Interceptor> interceptors, Routing routing) {}

    /** A channel. */
    public record ChannelNode(String name, String type, Channel channel) {}

    /** A sink, the channel that it drains, and its turns at that. */
    public record SinkNode(String name, String type, Sink sink, String channel, Turns turns) {
        /** What its progress is stored under. A sink of another type could not read that progress. */
        public String key() {
            return name + " " + type;
        }
    }
}
