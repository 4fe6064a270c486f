package dev.millrace.agent.selector;

import dev.millrace.api.source.ChannelSelector;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * How a source's events reach its channels.
 *
 * @param splitter returns each route's share of a batch. Every share has the batch's whole span, and a replayed event must
 *     go to the same routes as before.
 * @param warning what {@code check} says of a routing that is valid, but drops events
 */
public record Routing(List<Route> routes, ChannelSelector.Splitter splitter, Optional<String> warning) {
    public Routing(List<Route> routes, ChannelSelector.Splitter splitter) {
        this(routes, splitter, Optional.empty());
    }

    /**
     * One channel of the source.
     *
     * @param optional whether the source goes on without this channel when it is full
     */
    public record Route(String channel, boolean optional) {}

    /** Sends every event along every route. */
    public static Routing toAll(List<Route> routes) {
        return new Routing(routes, (batch, context) -> Collections.nCopies(routes.size(), batch));
    }

    /** Sends every event to one channel. */
    public static Routing to(String channel) {
        return toAll(List.of(new Route(channel, false)));
    }

    public boolean reaches(String channel) {
        return routes.stream().anyMatch(route -> route.channel().equals(channel));
    }

    public Routing withChannelsRenamed(UnaryOperator<String> rename) {
        return new Routing(
                routes.stream()
                        .map(route -> new Route(rename.apply(route.channel()), route.optional()))
                        .toList(),
                splitter,
                warning);
    }
}
