package dev.millrace.simulator.world;

import dev.millrace.simulator.plan.Dice;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A place that sinks write to, seen as its readers see it. Each kind of destination implements this. */
public interface Destination {
    /**
     * One copy of an event.
     *
     * @param channel the channel whose sink wrote it
     * @param place where it is, for a message
     */
    record Delivery(String channel, String body, String place) {}

    /** Draws the settings of a sink that writes here, in such a way that its events can be traced to their channel. */
    Map<String, String> drawSink(Dice dice, String channel, boolean mayDeferCommits);

    /** What a reader finds now, in unfinished output too. */
    List<Delivery> read();

    /** Names what is wrong just after a crash, such as published output that has changed. */
    Optional<String> findFlawAfterCrash();

    /** Names what is wrong after the last stop, such as output that is unfinished or gone. */
    Optional<String> findFlawAtEnd();
}
