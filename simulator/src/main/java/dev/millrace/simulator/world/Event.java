package dev.millrace.simulator.world;

import dev.millrace.api.Batch;
import dev.millrace.api.BatchBuilder;
import dev.millrace.simulator.plan.Dice;
import dev.millrace.simulator.plan.SourcePlan;
import java.util.List;

/** An event that a sender made, and what has become of it so far. */
final class Event {
    private static final int NEVER = -1;

    final String source;
    final String id;
    final String key;
    final String body;

    /** Whether the interceptor makes a dead letter of it. */
    final boolean isBad;

    /** The oldest version of the config that may have been running when the agent first got the event. */
    int firstVersion = NEVER;

    /** The newest version that may have been running when the agent took over the responsibility for it. */
    int releasedInVersion = NEVER;

    /** Whether a crash came while a memory channel may have held the only copy. */
    boolean metCrash;

    /** A crash can repeat a dead letter, and each one that is sent again is delivered. */
    int deadLetters;

    Event(String source, String id, Dice dice, int maxPadding) {
        this.source = source;
        this.id = id;
        key = dice.pick(SourcePlan.KEYS);
        isBad = dice.oneIn(30);
        body = id + ":" + key.repeat(dice.upTo(maxPadding));
    }

    static String idOf(String body) {
        return body.substring(0, Math.max(0, body.indexOf(':')));
    }

    static Batch batchOf(List<Event> events, long now) {
        BatchBuilder batch = new BatchBuilder();
        events.forEach(event -> batch.add(event.body).header("key", event.key).header("timestamp", Long.toString(now)));
        return batch.build(now);
    }

    boolean wasSent() {
        return firstVersion != NEVER;
    }

    boolean isReleased() {
        return releasedInVersion != NEVER;
    }

    @Override
    public String toString() {
        return "event " + id;
    }
}
