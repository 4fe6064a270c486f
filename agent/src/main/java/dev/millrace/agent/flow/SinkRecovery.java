package dev.millrace.agent.flow;

import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Decides what shows that a failed sink works again. A sink that failed on events must commit some, since it may well open
 * while the fault remains. The sink's thread makes all calls, except that any thread may read the counts.
 */
final class SinkRecovery {
    /** Is present if the sink shares its channel. A sink that does not is tried again with the events that it failed on. */
    private final Optional<RecoveryProbe> probe;

    private final AtomicLong uncommitted = new AtomicLong();

    /** The most events that were uncommitted at a failure. It is 0 while the sink works. */
    private volatile long failedOn;

    /**
     * Whether the sink was given events and has committed none since. An empty channel then does not show that the sink
     * works, because another sink may have emptied it.
     */
    private boolean unproven;

    SinkRecovery(Optional<RecoveryProbe> probe) {
        this.probe = probe;
    }

    /** Returns the events that the writer has been given since the last commit or rollback. */
    long uncommitted() {
        return uncommitted.get();
    }

    /** Returns those of them that have made room in the channel, which the events of a retry do not. */
    long roomMade() {
        return failedOn > 0 ? 0 : uncommitted();
    }

    void writing(int events) {
        unproven = true;
        uncommitted.addAndGet(events);
    }

    /** Notes a commit of written events. Should their publishing fail, the next opening repeats it, and so proves the sink. */
    void committed() {
        unproven = false;
    }

    /** Notes that the writer has refused the rest of a batch, whose first events were committed. */
    void partlyWritten() {
        unproven = true;
    }

    void transactionEnded() {
        uncommitted.set(0);
    }

    /** Notes a failure, before its rollback. */
    void failed() {
        failedOn = Math.max(failedOn, uncommitted());
    }

    /** Notes that the sink is going to be opened again after a failure. */
    void retrying() {
        probe.ifPresent(RecoveryProbe::sinkFailed);
    }

    void succeeded() {
        unproven = uncommitted() > 0;
        failedOn = 0;
        probe.ifPresent(RecoveryProbe::reset);
    }

    /**
     * Whether a failed sink has written again as many events as it failed on, or all that it can get. Only a commit shows
     * that it works, so even a sink that defers its commits makes one then.
     */
    boolean isRetryComplete(boolean foundNoEvents) {
        return uncommitted() > 0 && (uncommitted() >= failedOn || foundNoEvents);
    }

    /** Whether a failed sink that has opened again can count as working, although it has committed no event since. */
    boolean isMended(boolean hasNothingToDo) {
        return unproven ? probe.filter(RecoveryProbe::isMended).isPresent() : hasNothingToDo;
    }
}
