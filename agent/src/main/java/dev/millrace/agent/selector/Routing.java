package dev.millrace.agent.selector;

import dev.millrace.api.Batch;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * How a source's events reach its channels.
 *
 * @param split gives each route's share of a batch, with the batch's span; the same shares when it is replayed
 */
public record Routing(List<Route> routes, Function<Batch, List<Batch>> split) {
    /**
     * The way to one channel.
     *
     * @param optional whether the source goes on without this channel when it is full
     */
    public record Route(String channel, boolean optional) {}

    /** Every event to every route. */
    public static Routing toAll(List<Route> routes) {
        return new Routing(routes, batch -> Collections.nCopies(routes.size(), batch));
    }

    /** Every event to one channel. */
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
                split);
    }
}
