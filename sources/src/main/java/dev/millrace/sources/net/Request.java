package dev.millrace.sources.net;

import dev.millrace.api.Batch;
import java.util.List;
import java.util.function.Consumer;

/**
 * Events from a sender, on their way from the network thread to the source's thread.
 *
 * @param reply is told the outcome, on the network thread, in the order of the requests
 */
public record Request(List<Batch> events, Handling handling, Consumer<Boolean> reply) {
    /** What to do with the events. */
    public enum Handling {
        /** Put them, however long that takes. */
        WAIT,
        /** Put them all, or refuse them all after the channels' {@code keep-alive}. */
        ALL_OR_NOTHING,
        /** The same, for a call that can hold only one event. */
        SINGLE,
        /** They are pieces of something over a limit: keep them as dead letters, and refuse them. */
        OVER_LIMIT
    }

    /** Events from a sender that takes no reply. */
    public static Request unanswered(Batch events) {
        return new Request(List.of(events), Handling.WAIT, accepted -> {});
    }

    long weight() {
        // Even a request without events holds memory until it is answered.
        return 256 + events.stream().mapToLong(Batch::weight).sum();
    }
}
