package dev.millrace.agent.takeover;

import dev.millrace.api.Deadline;
import dev.millrace.api.Scheduler;
import dev.millrace.api.takeover.Ownership;
import dev.millrace.api.takeover.SharedSource;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What one channel knows of one stream of a shared source. The monitor of its {@link SharedStreams} guards it. */
final class SharedStream {
    /** How long the claim of a stream that the source is not reading stays fresh. */
    private static final Duration CLAIM_REFRESH = Duration.ofSeconds(1);

    /** How long a revoked stream is held back, so that the next owner can store its claim. */
    private static final Duration REVOCATION_PAUSE = Duration.ofSeconds(10);

    /** How long the sinks wait for each other after a clean handover. One that is down must not stop the others. */
    private static final Duration CLEAN_WAIT = Duration.ofSeconds(5);

    final String name;
    final String sourceName;
    final SharedSource source;

    /** The sinks that have looked the claim up since their writers were opened. */
    final Set<SinkGate> verified = new HashSet<>();

    /** The sinks that have fenced the predecessors and read their records. */
    final Set<SinkGate> takenOver = new HashSet<>();

    /** The sinks whose own records include what all sinks have read. */
    final Set<SinkGate> recorded = new HashSet<>();

    /** The sinks that have uncommitted events of this stream. */
    final Set<SinkGate> writing = new HashSet<>();

    final EventTimeline dropped = new EventTimeline();

    private final Scheduler scheduler;
    private @Nullable Ownership ownership;
    private boolean assigned;
    private boolean unclaimed;
    private long version;
    private Deadline pausedUntil;
    private Deadline staleAt;
    private Deadline cleanWaitEnd;

    SharedStream(String name, String sourceName, SharedSource source, Scheduler scheduler) {
        this.name = name;
        this.sourceName = sourceName;
        this.source = source;
        this.scheduler = scheduler;
        pausedUntil = scheduler.deadline(Duration.ZERO);
        staleAt = pausedUntil;
        cleanWaitEnd = pausedUntil;
    }

    /** Null until the source or a look-up has given it. */
    @Nullable
    Ownership ownership() {
        return ownership;
    }

    /** Whether the source is reading the stream, and no heir is known. */
    boolean isAssigned() {
        return assigned && !isLost();
    }

    boolean isLost() {
        return ownership != null && ownership.isLost();
    }

    /** Whether the stream may be an earlier epoch of a claim's lineage, and is not known to be lost. */
    boolean mayPrecede(Ownership claim) {
        return ownership == null || (!isLost() && ownership.lineage().equals(claim.lineage()));
    }

    /** Changes whenever a look-up that is under way may no longer be trusted. */
    long version() {
        return version;
    }

    void claimed(Ownership claim) {
        if (!isAssigned()) {
            // The source may have been frozen since it stored the claim, so the sinks must look it up themselves.
            distrust();
        }
        assigned = true;
        pausedUntil = scheduler.deadline(Duration.ZERO);
        set(claim);
    }

    /** Makes each sink look the claim up again before it lets more events pass. */
    void distrust() {
        verified.clear();
        version++;
        staleAt = scheduler.deadline(Duration.ZERO);
    }

    void revoked() {
        assigned = false;
        pausedUntil = scheduler.deadline(REVOCATION_PAUSE);
    }

    /** Takes the answer of a look-up. A stream that was lost stays lost, even if the heir's claim is deleted. */
    void lookedUp(Ownership found) {
        if (ownership == null || (found.isLost() && !isLost())) {
            set(found);
        }
        if (found.isUnclaimed() && !unclaimed) {
            // An heir may have come and gone, and now only the commit records show it.
            unclaimed = true;
            takenOver.clear();
        }
        staleAt = scheduler.deadline(CLAIM_REFRESH);
    }

    private void set(Ownership next) {
        cleanWaitEnd = ownership == null ? scheduler.deadline(CLEAN_WAIT) : cleanWaitEnd;
        ownership = next;
    }

    /** Whether an heir may have appeared since the last look-up, without this agent's source noticing it. */
    boolean isStale() {
        return !assigned && !isLost() && staleAt.hasPassed();
    }

    boolean isPaused() {
        return !isLost() && !pausedUntil.hasPassed();
    }

    /** Whether the stream has offsets left that this agent may deliver, so that its sinks must take it over. */
    boolean needsTakeover() {
        return ownership != null && ownership.limit() > 0;
    }

    /** Whether a sink may deliver although others have not taken the stream over. */
    boolean mayGoAhead() {
        return ownership != null
                && !unclaimed
                && (ownership.clean() || ownership.predecessors().isEmpty())
                && cleanWaitEnd.hasPassed();
    }

    /** Whether nothing has used the stream for so long that it may be forgotten. A look-up can bring it back. */
    boolean isIdle() {
        return !assigned && writing.isEmpty() && pausedUntil.hasPassed() && staleAt.hasPassed();
    }
}
