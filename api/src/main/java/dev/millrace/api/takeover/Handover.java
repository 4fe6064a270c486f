package dev.millrace.api.takeover;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** How a {@link SharedSource} tells the sinks which partitions it owns, and learns what it may commit. */
public interface Handover {
    /** Returns the value for {@link Predecessor#locations()} that describes this agent. */
    Map<String, List<String>> locations();

    /**
     * Says that the source has stored its claim of a stream, so that the sinks take it over even if no event comes. Call
     * it again whenever the stream has a new gap, before the gap's offsets are put.
     */
    void claimed(String stream, Ownership ownership);

    /**
     * Says that the source no longer reads these streams, and waits until the sinks have committed what they took of
     * them. The sinks take no more of them for a few seconds, in which the next owner normally stores its claim.
     */
    void revoked(Set<String> streams, Duration wait) throws InterruptedException;

    /** Whether every sink has recorded what the predecessors of a stream delivered, so that they may be forgotten. */
    boolean isTakenOver(String stream);

    /** Returns, for each required channel, the offset below which its sinks have delivered a stream, or -1. */
    Map<String, Long> deliveredByChannel(String stream);

    /** Returns, for each required channel that knows a stream, the offset below which it needs none of it again. */
    Map<String, Long> receivedByChannel(String stream);
}
