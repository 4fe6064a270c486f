package dev.millrace.agent.flow;

import dev.millrace.api.Scheduler;
import java.time.Duration;

/** A latch that is raised once, and that threads wait for through a {@link Scheduler}. */
public final class Signal {
    private final Scheduler scheduler;
    private volatile boolean raised;

    public Signal(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    public synchronized void raise() {
        raised = true;
        notifyAll();
    }

    public boolean isRaised() {
        return raised;
    }

    /** Returns true as soon as the signal is raised, or false after the timeout. */
    public synchronized boolean await(Duration timeout) throws InterruptedException {
        return scheduler.await(this, this::isRaised, timeout);
    }
}
