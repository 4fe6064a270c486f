package dev.millrace.agent.inspect;

import dev.millrace.agent.config.Topology;
import dev.millrace.agent.selector.Routing;

/** What a path from a source through a channel to a sink promises after {@code kill -9}, and why. */
public record Delivery(String promise, String reason) {
    public static Delivery of(Topology.SourceNode source, Topology.ChannelNode channel, Topology.SinkNode sink) {
        boolean replays = source.source().canReplay();
        boolean onServer = channel.channel().relay().isPresent();
        if (source.routing().routes().contains(new Routing.Route(channel.name(), true))) {
            return new Delivery("may lose events", "the channel is optional, so it misses them while it is full");
        }
        if (!replays && !onServer && !channel.channel().isDurable()) {
            return new Delivery(
                    "may lose events",
                    "the source cannot replay, and a crash empties a memory channel; use a file channel");
        }
        if (onServer) {
            return new Delivery("at least once", "what was sent to Kafka since the last commit is sent again");
        }
        if (!sink.sink().isExactlyOnce()) {
            return new Delivery("at least once", "the sink cannot take back what it sent since the last commit");
        }
        return replays
                ? new Delivery(
                        "exactly once",
                        "the source can replay" + (channel.channel().isDurable() ? "" : " while it holds the bytes")
                                + ", and the sink's files return to the last commit")
                : new Delivery(
                        "each accepted event exactly once",
                        "the channel is on disk, and the sink's files return to the last commit");
    }

    @Override
    public String toString() {
        return promise + ", since " + reason;
    }
}
