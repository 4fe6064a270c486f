package dev.millrace.agent.inspect;

import dev.millrace.agent.config.Relays;
import dev.millrace.agent.config.Topology;
import dev.millrace.agent.selector.Routing;
import dev.millrace.agent.takeover.Takeovers;
import dev.millrace.api.sink.Sink;
import dev.millrace.api.takeover.RecordScope;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;

/**
 * What the path from a source to a sink promises after a crash, and after the loss of the machine with its disks. It
 * follows from what the components declare, never from their types.
 */
public record Guarantee(String source, String sink, Promise afterCrash, Promise afterLostMachine) {
    private static final String ONCE = "exactly once";
    private static final String ACCEPTED_ONCE = "each accepted event exactly once";
    private static final String MAY_REPEAT = "at least once";
    private static final String MAY_LOSE = "may lose events";

    /** A promise, and the reason why it is no stronger or no weaker. */
    public record Promise(String level, String reason) {}

    /**
     * Returns the guarantee of each path through a channel. A channel on a server has paths to the server and from it.
     *
     * @param degraded by name, the sinks that were found unable to keep their commit records
     */
    public static List<Guarantee> through(
            Topology.ChannelNode channel, Topology topology, Map<String, Sink.Degradation> degraded) {
        Topology running = topology.expanded();
        List<Guarantee> all = new ArrayList<>();
        for (Topology.SinkNode sink : running.sinks()) {
            boolean toServer = sink.name().equals(Relays.writerOf(channel.name()));
            if (toServer || sink.channel().equals(channel.name())) {
                for (Topology.SourceNode source : running.sourcesOf(sink.channel())) {
                    Path path = new Path(running, source, channel.channel().isDurable(), toServer, sink, degraded);
                    all.add(
                            toServer ? 0 : all.size(),
                            new Guarantee(source.name(), sink.name(), path.afterCrash(), path.afterLostMachine()));
                }
            }
        }
        return all;
    }

    /** Returns the scope of a sink's commit records under a made-up agent id, so that it names no running writer. */
    public static RecordScope scope(Topology running, Topology.SinkNode sink) {
        String id = "check" + Long.toHexString(UUID.randomUUID().getLeastSignificantBits());
        return Takeovers.scope(running, sink, id, id + "-0");
    }

    /** Returns one sentence for each of the two faults. */
    public List<String> lines() {
        return List.of(line(afterCrash, "a crash"), line(afterLostMachine, "a lost machine"));
    }

    private String line(Promise promise, String fault) {
        return source + " to " + sink + ": " + promise.level() + " after " + fault + ", since " + promise.reason();
    }

    /** With {@code toServer}, the sink is the writer of a relay, and the source accepts only what that has committed. */
    private record Path(
            Topology running,
            Topology.SourceNode source,
            boolean isDurable,
            boolean toServer,
            Topology.SinkNode sink,
            Map<String, Sink.Degradation> degraded) {
        private static final Promise OPTIONAL =
                new Promise(MAY_LOSE, "the channel is optional, so the source does not wait for it");

        Promise afterCrash() {
            boolean replays = source.source().canReplay();
            if (isOptional()) {
                return OPTIONAL;
            }
            if (!replays && !isDurable && !toServer) {
                return new Promise(
                        MAY_LOSE, "the source cannot replay, and a crash empties a memory channel; use a file channel");
            }
            String kept = replays
                    ? "the source can replay" + (isDurable ? "" : " while it holds the bytes")
                    : toServer ? "an event is accepted only once the server has it" : "the channel is on disk";
            return repeats(this::isExactlyOnce, "cannot take back what it sent since its last commit")
                    .orElse(new Promise(
                            replays ? ONCE : ACCEPTED_ONCE, kept + ", and the sink returns to its last commit"));
        }

        Promise afterLostMachine() {
            if (isOptional()) {
                return OPTIONAL;
            }
            if (!source.source().canReplay()) {
                return toServer
                        ? afterCrash()
                        : new Promise(MAY_LOSE, "the source cannot replay, and the backlog is on that machine");
            }
            if (source.source().shared().isEmpty()) {
                return new Promise(
                        MAY_REPEAT, "a new agent reads again what the source still holds; anything else is gone");
            }
            return repeats(this::keepsRecords, "keeps no commit records from which the group could go on")
                    .orElse(new Promise(ONCE, "the group goes on from the commit records at the destination"));
        }

        /** The sinks of a channel, in a group or not, take each other's failed events. So the weakest one decides. */
        private Optional<Promise> repeats(Predicate<Topology.SinkNode> isSafe, String lack) {
            if (!isSafe.test(sink)) {
                return Optional.of(new Promise(MAY_REPEAT, "the sink " + lack));
            }
            return running.sinksOf(sink.channel()).stream()
                    .filter(isSafe.negate())
                    .findFirst()
                    .map(other ->
                            new Promise(MAY_REPEAT, "an event may also reach " + other.name() + ", which " + lack));
        }

        private boolean isOptional() {
            return source.routing().routes().contains(new Routing.Route(sink.channel(), true));
        }

        private boolean isExactlyOnce(Topology.SinkNode node) {
            Sink.Degradation found = degraded.get(node.name());
            return found != null ? found.isExactlyOnce() : node.sink().isExactlyOnce();
        }

        private boolean keepsRecords(Topology.SinkNode node) {
            return !degraded.containsKey(node.name())
                    && node.sink().recordLocation(scope(running, node)).isPresent();
        }
    }
}
