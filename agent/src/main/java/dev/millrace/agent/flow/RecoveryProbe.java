package dev.millrace.agent.flow;

import dev.millrace.api.Deadline;
import dev.millrace.api.Probe;
import dev.millrace.api.Scheduler;
import java.io.IOException;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds out whether a failed sink is mended when it has no events to try, because other sinks take them all. It runs the
 * sink's {@link Probe} on a thread of its own, so that a destination that hangs holds up no event and no stop.
 *
 * <p>A probe tests less than a write does: a server may take connections and still refuse events. So a probe that passes
 * counts only if an earlier one failed, which shows that the probe can see this fault. Thread-safe.
 */
final class RecoveryProbe {
    private static final Logger LOG = LoggerFactory.getLogger(RecoveryProbe.class);
    private static final Duration INTERVAL = Duration.ofSeconds(2);

    private final String sink;
    private final Probe probe;
    private final Scheduler scheduler;
    private Deadline next;
    private boolean running;
    private boolean sawFault;
    private boolean mended;

    RecoveryProbe(String sink, Probe probe, Scheduler scheduler) {
        this.sink = sink;
        this.probe = probe;
        this.scheduler = scheduler;
        next = scheduler.deadline(Duration.ZERO);
    }

    /** Notes a failure of the sink, which overrules what the probes have found so far. */
    synchronized void sinkFailed() {
        sawFault &= !mended;
        mended = false;
        startIfDue();
    }

    /** Notes that the sink works again, so that its next failure is probed at once. */
    synchronized void reset() {
        sawFault = false;
        mended = false;
        next = scheduler.deadline(Duration.ZERO);
    }

    /** Returns whether the fault is gone, and otherwise starts another probe if one is due. It never waits. */
    synchronized boolean isMended() {
        startIfDue();
        return mended;
    }

    private void startIfDue() {
        if (!mended && !running && next.hasPassed()) {
            running = true;
            scheduler.start("probe of sink " + sink, () -> finished(passes()));
        }
    }

    private boolean passes() {
        try {
            return probe.probe().isPresent();
        } catch (IOException | RuntimeException | LinkageError e) {
            LOG.debug("The probe of sink {} failed", sink, e);
            return false;
        }
    }

    private synchronized void finished(boolean passed) {
        mended = passed && sawFault;
        sawFault |= !passed;
        running = false;
        next = scheduler.deadline(INTERVAL);
    }
}
